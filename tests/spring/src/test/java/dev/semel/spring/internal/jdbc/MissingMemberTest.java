package dev.semel.spring.internal.jdbc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.rig.Child;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;

/** Start-up with a release of Spring or Hibernate that lacks something that Semel reaches for. */
class MissingMemberTest {
  @ParameterizedTest
  @CsvSource({
    "org.springframework.transaction.support.ResourceHolderSupport,deadline",
    "org.springframework.jdbc.datasource.ConnectionHolder,transactionActive",
    "org.springframework.jdbc.datasource.ConnectionHolder,savepointCounter",
    "org.springframework.jdbc.datasource.ConnectionHolder,currentConnection",
    "org.hibernate.engine.jdbc.internal.JdbcCoordinatorImpl,transactionTimeOutInstant",
    "org.hibernate.resource.jdbc.internal.LogicalConnectionManagedImpl,physicalConnection"
  })
  void renamedFieldStopsOnlyAnApplicationThatNeedsIt(
      String owner, String field, @TempDir Path release) throws IOException {
    String name = owner.replace('.', '/') + ".class";
    Path copy = release.resolve(name);
    Files.createDirectories(copy.getParent());
    try (InputStream original = ClassLoader.getSystemResourceAsStream(name)) {
      // A name of the same length leaves the class file valid.
      String bytes = new String(original.readAllBytes(), ISO_8859_1);
      Files.writeString(copy, bytes.replace(field, "x" + field.substring(1)), ISO_8859_1);
    }
    String path = release + File.pathSeparator + System.getProperty("java.class.path");

    try (Child child = Child.java("-cp", path, Main.class.getName())) {
      assertThat(child.exitCode()).isNotZero();
      assertThat(child.output())
          .contains("started with false", "Semel needs " + owner + "." + field, "Upgrade Semel")
          .doesNotContain("started with true");
    }
  }

  @Test
  void hookThatCannotBeOverriddenStopsStartUp() {
    start(true, JdbcTransactionManager::new);

    assertThatThrownBy(() -> start(true, Sealed::new))
        .hasStackTraceContaining(
            "Semel needs to override " + Sealed.class.getName() + "'s doBegin");
  }

  private static void start(boolean transactional, Supplier<JdbcTransactionManager> made) {
    JdbcTransactionManager manager = made.get();
    manager.setDataSource(new DriverManagerDataSource());
    try (var context = new AnnotationConfigApplicationContext()) {
      context
          .getEnvironment()
          .getPropertySources()
          .addFirst(new MapPropertySource("test", Map.of("semel.transactional", transactional)));
      context.register(TransactionWatching.class);
      context.registerBean(JdbcTransactionManager.class, () -> manager);
      context.refresh();
    }
  }

  static class Sealed extends JdbcTransactionManager {
    @Override
    protected final void doBegin(Object transaction, TransactionDefinition definition) {
      super.doBegin(transaction, definition);
    }
  }

  static final class Main {
    public static void main(String[] arguments) {
      for (boolean transactional : new boolean[] {false, true}) {
        start(transactional, JdbcTransactionManager::new);
        System.out.println("started with " + transactional);
      }
    }

    private Main() {}
  }
}
