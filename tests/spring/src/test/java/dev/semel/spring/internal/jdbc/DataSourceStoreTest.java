package dev.semel.spring.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.rig.Child;
import dev.semel.rig.Io;
import dev.semel.rig.SqlServer;
import dev.semel.store.Store;
import java.io.File;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class DataSourceStoreTest {
  private static final String NOWHERE = "://127.0.0.1:" + Io.freePort() + "/postgres_and_mysql";

  @ParameterizedTest
  @CsvSource({"postgresql,PostgreSQL", "mysql,MySQL", "mariadb,MySQL"})
  void poolsUrlChoosesTheStoreWhileTheDatabaseIsDown(String scheme, String product) {
    try (var pool = new HikariDataSource()) {
      pool.setJdbcUrl("jdbc:" + scheme + NOWHERE);

      assertThat(chosenFor(pool)).startsWith(product);
    }
  }

  @ParameterizedTest
  @CsvSource({"POSTGRES,PostgreSQL", "MYSQL,MySQL"})
  void dataSourceWithNoUrlIsAsked(SqlServer server, String product) {
    assertThat(chosenFor(wrapped(server.newDatabase().url()))).startsWith(product);
  }

  @Test
  void dataSourceThatTellsNothingStopsStartUp() {
    assertThatThrownBy(() -> chosenFor(wrapped("jdbc:mysql" + NOWHERE)))
        .hasMessageContaining("Depend on exactly one of");
  }

  @ParameterizedTest
  @CsvSource({"mariadb,mysql-store", "postgresql,postgres-store"})
  void missingArtifactIsNamed(String scheme, String artifact) {
    String path =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> !entry.contains(artifact))
            .collect(Collectors.joining(File.pathSeparator));
    try (Child child = Child.java("-cp", path, Main.class.getName(), "jdbc:" + scheme + NOWHERE)) {
      child.exitCode();

      assertThat(child.output()).contains("needs the dependency dev.semel:semel-" + artifact);
    }
  }

  private static DataSource wrapped(String url) {
    return new DelegatingDataSource(new DriverManagerDataSource(url));
  }

  private static String chosenFor(DataSource dataSource) {
    try (var context = new GenericApplicationContext()) {
      context.registerBean(DataSource.class, () -> dataSource);
      context.refresh();
      try (Store store = DataSourceStore.open(context, true)) {
        return store.toString();
      }
    }
  }

  static final class Main {
    public static void main(String[] arguments) {
      System.out.println(chosenFor(new DriverManagerDataSource(arguments[0])));
    }

    private Main() {}
  }
}
