package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.CommitException;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TransactionalOperationsTest {
  private final Database database = PostgresServer.shared().newDatabase(Ledger.SCHEMA);

  @AutoClose
  final Semel semel = Semel.builder().store(database.url()).set("transactional", "true").build();

  private final Operation<Integer> book = semel.operation("book", Integer.class);

  @Test
  void writeAndResultCommitTogetherOrNotAtAll() throws SQLException {
    assertThatThrownBy(
            () ->
                book.run(
                    "key",
                    attempt -> {
                      Ledger.insert(attempt.connection(), "key");
                      throw new IOException();
                    }))
        .isInstanceOf(IOException.class);
    assertThatThrownBy(
            () ->
                book.run(
                    "key",
                    attempt -> {
                      attempt.connection().rollback();
                      return Ledger.insert(attempt.connection(), "key");
                    }))
        .isInstanceOf(CommitException.class);

    assertThat(book.run("key", attempt -> Ledger.insert(attempt.connection(), "key")))
        .isEqualTo(new Outcome.Done<>(3, false));
    assertThat(book.run("key", attempt -> 0)).isEqualTo(new Outcome.Done<>(3, true));
    assertThat(database.column("select id from entry")).containsExactly("3");
  }

  @Test
  void firstRunIsOneTransaction() throws SQLException {
    book.run("key", attempt -> Ledger.insert(attempt.connection(), "key"));

    assertThat(database.column("select xmin from entry"))
        .isEqualTo(database.column("select xmin from semel_record"));
  }

  @Test
  void connectionIsUselessAfterItsRun() {
    var kept = new AtomicReference<Connection>();
    book.run(
        "key",
        attempt -> {
          kept.set(attempt.connection());
          return 1;
        });

    assertThatThrownBy(() -> Ledger.insert(kept.get(), "late")).hasMessageContaining("has ended");
  }

  @Test
  void expiredRecordIsReplaced() {
    book.run("key", attempt -> 1);
    database.execute("update semel_record set expires_at = now()");

    assertThat(book.run("key", attempt -> 2)).isEqualTo(new Outcome.Done<>(2, false));
    assertThat(book.run("key", attempt -> 3)).isEqualTo(new Outcome.Done<>(2, true));
  }
}
