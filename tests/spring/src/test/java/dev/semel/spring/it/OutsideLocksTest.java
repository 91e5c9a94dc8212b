package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import dev.semel.spring.RunOnce;
import dev.semel.spring.ledger.Account;
import dev.semel.spring.ledger.Ledger;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Locks of the application's own, which a transactional run would release before its commit. */
@ExtendWith(OutputCaptureExtension.class)
class OutsideLocksTest {
  private static final Database database = PostgresServer.shared().newDatabase(Ledger.SCHEMA);
  private static final Object MONITOR = new Object();
  private static final Lock LOCK = new ReentrantLock();

  @AutoClose
  static final App app = Teller.start(database, List.of(Jobs.class), "semel.transactional=true");

  static class Jobs {
    @RunOnce(name = "job", key = "#id", scope = "global", transactional = true)
    public void run(String id, Callable<?> work) throws Exception {
      work.call();
    }
  }

  @BeforeEach
  void reset() {
    database.execute(Ledger.ROWS);
  }

  static Stream<Named<Teller.Work>> unprotected() {
    return Stream.of(
        Named.of("a synchronized method around a service", api -> inMethod(() -> takeOne(api))),
        Named.of("a synchronized block around a service", api -> inBlock(() -> takeOne(api))),
        Named.of("a Lock around a service", api -> underLock(() -> takeOne(api))),
        Named.of(
            "a lock around a statement",
            api -> api.note("first") + inBlock(() -> api.note("lost"))),
        Named.of(
            "a lock around a repository",
            api -> underLock(() -> api.accounts.save(Account.of(3, "DE03")).id)));
  }

  @ParameterizedTest
  @MethodSource("unprotected")
  void writeThatALockWouldHaveProtectedIsRefused(Teller.Work work, CapturedOutput output) {
    assertThat(statusOf(work)).isEqualTo(500);

    assertThat(output.getAll()).contains("holds a lock in " + getClass().getName(), "@Locked");
    assertThat(database.column("select balance from account")).containsExactly("100", "100");
    assertThat(database.count("note")).isZero();
  }

  static Stream<Named<Teller.Work>> unchanged() {
    return Stream.of(
        Named.of(
            "a lock within the service",
            api -> api.services.writing(() -> inBlock(() -> api.note("inside") + takeOne(api)))),
        Named.of(
            "a lock around a read",
            api -> underLock(() -> api.services.writing(api::first)).balance + takeOne(api)),
        Named.of(
            "a lock around a transaction of its own",
            api -> inMethod(() -> api.services.apart(() -> takeOne(api)))),
        Named.of(
            "a map's own lock",
            api ->
                new ConcurrentHashMap<String, Integer>().computeIfAbsent("a", api::note)
                    + takeOne(api)),
        Named.of(
            "locks before and after the write",
            api -> {
              int read;
              synchronized (MONITOR) {
                read = api.first().id;
              }
              try {
                read += takeOne(api);
              } finally {
                api.charges.next();
              }
              LOCK.lock();
              try {
                return read;
              } finally {
                LOCK.unlock();
              }
            }));
  }

  @ParameterizedTest
  @MethodSource("unchanged")
  void lockThatMeansWhatItDidIsLeftAlone(Teller.Work work) {
    assertThat(statusOf(work)).isEqualTo(200);
    assertThat(database.number("select balance from account where id = 1")).isEqualTo(99);
  }

  @Test
  void lockMayStandAroundAnOperationButNotWithinIt() throws Exception {
    Jobs jobs = app.bean(Jobs.class);
    Teller.Api api = app.bean(Teller.Api.class);

    inBlock(
        () -> {
          jobs.run(UUID.randomUUID().toString(), () -> api.note("kept"));
          return null;
        });
    assertThatThrownBy(
            () -> jobs.run(UUID.randomUUID().toString(), () -> inBlock(() -> api.note("lost"))))
        .hasMessageContaining("holds a lock");

    assertThat(database.column("select * from note")).containsExactly("kept");
  }

  private static int statusOf(Teller.Work work) {
    app.bean(Teller.Api.class).work = work;
    return app.post("/work").send().status();
  }

  private static int takeOne(Teller.Api api) throws Exception {
    return api.services.writing(() -> api.first().balance--);
  }

  private static synchronized <T> T inMethod(Callable<T> work) throws Exception {
    return work.call();
  }

  private static <T> T inBlock(Callable<T> work) throws Exception {
    synchronized (MONITOR) {
      return work.call();
    }
  }

  private static <T> T underLock(Callable<T> work) throws Exception {
    LOCK.lock();
    try {
      return work.call();
    } finally {
      LOCK.unlock();
    }
  }
}
