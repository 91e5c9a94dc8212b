package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.CommitException;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.rig.Database;
import dev.semel.rig.Relay;
import dev.semel.rig.SqlServer;
import java.util.List;
import java.util.UUID;
import java.util.function.IntSupplier;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.TransactionManagementConfigurer;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Which transaction managers Semel extends, and what their services then get. */
class TransactionManagersTest {
  private static final Database database =
      SqlServer.MYSQL.newDatabase("create table note (text varchar(40))");

  static class Managers {
    @Bean
    @Primary
    JdbcTransactionManager first(DataSource pool) {
      return new JdbcTransactionManager(pool);
    }

    @Bean
    JdbcTransactionManager second(DataSource pool) {
      return new JdbcTransactionManager(pool);
    }

    @Bean
    TransactionTemplate strict(DataSource pool) {
      var template = new TransactionTemplate(new JdbcTransactionManager(pool));
      template.setIsolationLevel(TransactionDefinition.ISOLATION_SERIALIZABLE);
      return template;
    }
  }

  record OwnManager(DataSource pool) implements TransactionManagementConfigurer {
    @Override
    public TransactionManager annotationDrivenTransactionManager() {
      return new JdbcTransactionManager(pool);
    }
  }

  static class Strict {
    @Transactional(isolation = Isolation.SERIALIZABLE)
    public int run(IntSupplier work) {
      return work.getAsInt();
    }
  }

  record Clerk(Semel semel) {
    <T> Outcome<T> run(Class<T> type, Operation.Work<T, RuntimeException> work) {
      return semel
          .operation("note", type)
          .with("transactional", "true")
          .run(UUID.randomUUID().toString(), work);
    }
  }

  @AutoClose private static final Relay relay = new Relay(database.port());

  @AutoClose
  private static final App app =
      start(
          database.through(relay.port()).url("mariadb").replace("mariadb:", "mariadb:sequential:"),
          Managers.class,
          OwnManager.class,
          Strict.class,
          Clerk.class);

  private final Clerk clerk = app.bean(Clerk.class);
  private final JdbcTemplate jdbc = new JdbcTemplate(app.bean(DataSource.class));

  @BeforeEach
  void empty() {
    database.execute("delete from note");
  }

  @Test
  void applicationWithNoTransactionalRunKeepsItsManagerAndStillHasSteps() {
    try (App plain = start(database.url(), Managers.class)) {
      Semel semel = plain.bean(Semel.class);
      var stepped =
          semel.resumable(
              "stepped",
              Integer.class,
              Integer.class,
              (n, attempt) ->
                  attempt.steps().inTransaction("write", Integer.class, connection -> n));

      assertThat(plain.context.getBean("first")).isExactlyInstanceOf(JdbcTransactionManager.class);
      assertThat(stepped.run("key", 1)).isEqualTo(new Outcome.Done<>(1, false));
      assertThatThrownBy(() -> new Clerk(semel).run(Integer.class, attempt -> 1))
          .hasMessageContaining("Have a bean take Semel as a dependency");
    }
  }

  @Test
  void serviceOfASecondManagerKeepsItsIsolation() {
    TransactionTemplate strict = template("second");
    strict.setIsolationLevel(TransactionDefinition.ISOLATION_SERIALIZABLE);

    assertThatThrownBy(
            () -> clerk.run(Integer.class, attempt -> strict.execute(status -> note("never"))))
        .hasMessageContaining("Set isolation=serializable");
    assertThat(database.count("note")).isZero();
  }

  @Test
  void templateBeanWithAManagerOfItsOwnKeepsItsIsolation() {
    TransactionTemplate strict = app.context.getBean("strict", TransactionTemplate.class);
    strict.executeWithoutResult(status -> note("outside a run"));

    assertThatThrownBy(
            () -> clerk.run(Integer.class, attempt -> strict.execute(status -> note("never"))))
        .hasMessageContaining("Set isolation=serializable");
    assertThat(database.column("select text from note")).containsExactly("outside a run");
  }

  @Test
  void annotatedServiceOfAManagerThatIsNoBeanKeepsItsIsolation() {
    Strict strict = app.bean(Strict.class);
    strict.run(() -> note("outside a run"));

    assertThatThrownBy(() -> clerk.run(Integer.class, attempt -> strict.run(() -> note("never"))))
        .hasMessageContaining("Set isolation=serializable");
    assertThat(database.column("select text from note")).containsExactly("outside a run");
  }

  @Test
  void nestedServiceThatIsDoomedFromWithinIsUndoneAlone() {
    TransactionTemplate nested = template("first");
    nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
    Runnable doomed =
        () ->
            nested.executeWithoutResult(
                status -> {
                  note("undone");
                  template("first").executeWithoutResult(TransactionStatus::setRollbackOnly);
                });

    clerk.run(
        Integer.class,
        attempt -> {
          assertThatThrownBy(doomed::run).isInstanceOf(UnexpectedRollbackException.class);
          return nested.execute(status -> note("kept"));
        });

    assertThat(database.column("select text from note")).containsExactly("kept");
  }

  /**
   * With a callback, the commit is the driver's own, and its failure has the driver's own state.
   */
  @Test
  void lostReplyToTheCommitOnAFailoverUrlIsUnsure() {
    Operation.Work<Integer, RuntimeException> work =
        attempt -> {
          TransactionSynchronizationManager.registerSynchronization(
              new TransactionSynchronization() {});
          relay.loseReplyTo("COMMIT", "insert into note");
          return note("committed");
        };

    assertThatThrownBy(() -> clerk.run(Integer.class, work))
        .hasFieldOrPropertyWithValue("kind", CommitException.Kind.UNSURE);
    assertThat(database.count("note")).isOne();
  }

  private int note(String text) {
    return jdbc.update("insert into note values (?)", text);
  }

  private static TransactionTemplate template(String manager) {
    return new TransactionTemplate(app.context.getBean(manager, JdbcTransactionManager.class));
  }

  private static App start(String url, Class<?>... beans) {
    return App.plain(
        List.of(beans), "features=jpa", "spring.datasource.url=" + url, "semel.store=datasource");
  }
}
