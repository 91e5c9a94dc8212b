package dev.semel.spring.it;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.spring.Locked;
import dev.semel.spring.NotRunException;
import dev.semel.spring.RetryOnConflict;
import dev.semel.spring.RunOnce;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import kotlin.coroutines.Continuation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class RunOnceTest extends TwoNodes {
  private final String key = UUID.randomUUID().toString();

  private Outcome<?> refusal() {
    return org.assertj.core.api.Assertions.catchThrowableOfType(
            NotRunException.class, () -> stock(1).book(key, () -> {}))
        .outcome();
  }

  @Test
  void duplicateGetsTheTypedResult() {
    List<Instant> first = stock.book(key, () -> {});

    assertThat(stock(1).book(key, () -> {})).isEqualTo(first);
    assertThat(database.count("entry")).isEqualTo(1);
  }

  @Test
  void failedCommitIsNotDone() {
    assertThatThrownBy(() -> stock.book(key, () -> stock.note(key)))
        .isInstanceOf(RuntimeException.class);

    assertThat(refusal()).isInstanceOf(Outcome.Unknown.class);
  }

  @Test
  void listedExceptionFreesTheKey() {
    assertThatThrownBy(
            () ->
                stock.book(
                    key,
                    () -> {
                      throw new CannotAcquireLockException("deadlock");
                    }))
        .isInstanceOf(CannotAcquireLockException.class);

    assertThat(stock.book(key, () -> {})).hasSize(1);
  }

  @Test
  void waitsForTheCallersCommit() {
    stock.run(
        () -> {
          stock.book(key, () -> {});
          assertThat(CompletableFuture.supplyAsync(this::refusal).join())
              .isInstanceOf(Outcome.InProgress.class);
        });

    assertThat(stock(1).book(key, () -> {})).hasSize(1);
    assertThat(database.count("entry")).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"rollback", "savepoint", "aborted"})
  void isNeverDoneWhenTheCallerUndoesIt(String how) {
    JdbcTemplate jdbc = app.bean(JdbcTemplate.class);
    new TransactionTemplate(new DataSourceTransactionManager(jdbc.getDataSource()))
        .executeWithoutResult(
            status -> {
              Object savepoint = status.createSavepoint();
              app.bean(Semel.class)
                  .operation("book", Object.class)
                  .run(key, attempt -> jdbc.update("insert into entry values ('a')"));
              switch (how) {
                case "rollback" -> status.setRollbackOnly();
                case "savepoint" -> status.rollbackToSavepoint(savepoint);
                default ->
                    assertThatThrownBy(() -> jdbc.execute("select 1 / 0"))
                        .isInstanceOf(DataAccessException.class);
              }
            });

    assertThat(database.count("entry")).isZero();
    assertThat(refusal()).isInstanceOf(Outcome.Unknown.class);
  }

  @Test
  void keyAndPayloadAreExpressionsAndTheAttemptIsFilledIn() {
    assertThat(stock.describe(Map.of("id", key, "n", 1), null)).isEqualTo("order:" + key);

    assertThatThrownBy(() -> stock.describe(Map.of("id", key, "n", 2), null))
        .hasMessageContaining("another payload");
    assertThatThrownBy(() -> stock.describe(new HashMap<>(), null)).hasMessageContaining("is null");
    assertThatThrownBy(() -> stock.book(" ", () -> {})).hasMessageContaining("is blank");
  }

  static class Hidden {
    @RunOnce(name = "hidden", key = "'a'")
    final void work() {}
  }

  static class Async {
    @RunOnce(name = "async", key = "'a'")
    public Future<String> work() {
      return completedFuture("");
    }
  }

  /** These are the methods that Kotlin makes of suspend functions. */
  static class SuspendedOnce {
    @RunOnce(name = "suspended", key = "'a'")
    public Object work(Continuation<String> rest) {
      return "";
    }
  }

  static class SuspendedLock {
    @Locked(key = "'a'")
    public Object work(Continuation<String> rest) {
      return "";
    }
  }

  static class SuspendedRetry {
    @RetryOnConflict
    public Object work(Continuation<String> rest) {
      return "";
    }
  }

  @ParameterizedTest
  @ValueSource(classes = {SuspendedOnce.class, SuspendedLock.class, SuspendedRetry.class})
  void suspendFunctionStopsStartUp(Class<?> bean) {
    assertThatThrownBy(() -> App.plain(List.of(bean)).close())
        .hasMessageContaining("suspend function");
  }

  @Test
  void methodThatCannotBeGuardedStopsStartUp() {
    assertThatThrownBy(() -> App.plain(List.of(Hidden.class)).close())
        .hasMessageContaining("private, static or final");
    assertThatThrownBy(() -> App.plain(List.of(Async.class)).close())
        .hasMessageContaining("cannot return a Future");
  }
}
