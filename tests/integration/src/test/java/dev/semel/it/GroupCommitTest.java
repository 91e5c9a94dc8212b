package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static dev.semel.store.StoredRecord.State.COMPLETED;
import static dev.semel.store.StoredRecord.State.RUNNING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.internal.record.Keys;
import dev.semel.rig.Database;
import dev.semel.rig.Io;
import dev.semel.rig.Relay;
import dev.semel.rig.SqlServer;
import dev.semel.store.Lease;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Calls that reach a SQL store while its one connection is busy, and so form a batch. */
@ParameterizedClass
@MethodSource("dev.semel.rig.SqlServer#chosen")
class GroupCommitTest {
  private static final Duration LONG = Duration.ofMinutes(5);
  private static final byte[] DATA = {1, 2, 3};

  private final Random random = new Random(5);
  private final SqlServer server;
  private final Database database;
  private final Relay relay;
  private final HikariDataSource pool = new HikariDataSource();
  private final Store store;

  /** Leaves out the reads with which {@link #together} has tried to get on the store's thread. */
  private volatile int tripsBeforeBatch;

  GroupCommitTest(SqlServer server) {
    this.server = server;
    database = server.newDatabase();
    relay = new Relay(database.port());
    pool.setJdbcUrl(database.through(relay.port()).url());
    pool.setMaximumPoolSize(1);
    store = SqlStores.using(pool);
    store.find(lease().id()).join();
  }

  @AfterEach
  void close() {
    store.close();
    pool.close();
    relay.close();
  }

  @Test
  void manyCallsShareAFewRoundTripsAndEachKeepsItsOwnValues() {
    List<Lease> ending = claimed(40);
    List<Lease> starting = leases(40);

    var calls =
        together(
            () ->
                Stream.<CompletableFuture<?>>concat(
                        ending.stream().map(run -> store.complete(run, dataOf(run))),
                        starting.stream().map(run -> store.claim(run, dataOf(run))))
                    .toList());
    calls.forEach(CompletableFuture::join);

    assertThat(relay.roundTrips() - tripsBeforeBatch).isLessThan(20);
    ending.forEach(run -> expectRecord(run, COMPLETED, dataOf(run)));
    starting.forEach(run -> expectRecord(run, RUNNING, dataOf(run)));
    assertThat(database.number("select count(distinct expires_at) from semel_record"))
        .isEqualTo(80);
  }

  @Test
  void eachClaimOfABatchGetsTheAnswerThatItWouldGetAlone() {
    var large = new byte[100_000];
    random.nextBytes(large);
    Lease running = claimed(1).get(0);
    Lease done = completed(LONG, DATA);
    Lease doneLarge = completed(LONG, large);
    Lease expired = completed(Duration.ofMillis(1), DATA);
    until(() -> store.find(expired.id()).join().isEmpty());
    Lease released = lease();
    store.release(released).join();
    Lease damaged = claimed(1).get(0);
    database.execute("update semel_record set state = 'other' where owner = " + damaged.owner());
    Lease again = rival(expired);
    Lease first = lease();

    var answers =
        claimTogether(
            List.of(
                rival(running),
                rival(done),
                rival(doneLarge),
                again,
                first,
                released,
                rival(damaged)));

    assertThat(answers.subList(0, 5))
        .extracting(answer -> answer.join().owner())
        .containsExactly(
            running.owner(), done.owner(), doneLarge.owner(), again.owner(), first.owner());
    assertThat(answers.get(2).join().data()).isEqualTo(large);
    assertThat(kindOf(answers.get(5))).isEqualTo(StoreException.Kind.REFUSED);
    assertThat(kindOf(answers.get(6))).isEqualTo(StoreException.Kind.UNREADABLE);
  }

  @Test
  void onlyOwnersComplete() {
    List<Lease> runs = claimed(3);
    Lease done = completed(LONG, DATA);
    Lease lost = lease();

    var answers =
        together(
            () ->
                Stream.of(runs.get(0), rival(runs.get(1)), runs.get(2), done, lost)
                    .map(run -> store.complete(run, dataOf(run)))
                    .toList());

    assertThat(answers)
        .extracting(CompletableFuture::join)
        .containsExactly(true, false, true, true, true);
    expectRecord(runs.get(1), RUNNING, DATA);
    expectRecord(done, COMPLETED, DATA);
    expectRecord(lost, COMPLETED, dataOf(lost));
  }

  @Test
  void completionsOfAbsentRecordsInABatchLetTheFirstOwnerWin() {
    List<Lease> runs = new ArrayList<>(claimed(20));
    runs.addAll(leases(20));
    Lease taken = claimed(1).get(0);
    Lease released = lease();
    store.release(released).join();

    var answers =
        together(
            () ->
                Stream.concat(runs.stream(), Stream.of(rival(runs.get(39)), rival(taken), released))
                    .map(run -> store.complete(run, dataOf(run)))
                    .toList());

    assertThat(answers.subList(0, 40)).allMatch(CompletableFuture::join);
    assertThat(answers.subList(40, 43)).noneMatch(CompletableFuture::join);
    runs.forEach(run -> expectRecord(run, COMPLETED, dataOf(run)));
  }

  @Test
  void createdRecordsShareTheBatchOfClaimsAndTheFirstOwnerWins() {
    List<Lease> runs = leases(20);
    List<Lease> pointers = leases(20);
    Lease done = completed(LONG, DATA);

    var answers =
        together(
            () ->
                Stream.concat(
                        runs.stream().map(run -> store.claim(run, dataOf(run))),
                        Stream.concat(
                                pointers.stream(), Stream.of(rival(pointers.get(0)), rival(done)))
                            .map(pointer -> store.create(pointer, dataOf(pointer))))
                    .toList());

    assertThat(answers)
        .map(answer -> answer.join().owner())
        .isEqualTo(
            Stream.of(runs, pointers, List.of(pointers.get(0), done))
                .flatMap(List::stream)
                .map(Lease::owner)
                .toList());
    assertThat(relay.roundTrips() - tripsBeforeBatch).isLessThan(10);
    runs.forEach(run -> expectRecord(run, RUNNING, dataOf(run)));
    pointers.forEach(pointer -> expectRecord(pointer, COMPLETED, dataOf(pointer)));
    assertThat(store.lost(done.id().namespace(), 10).join()).isEmpty();
  }

  @Test
  void eachStepOfABatchGetsTheAnswerThatItWouldGetAlone() {
    List<Lease> runs = leases(4);
    together(() -> runs.stream().map(run -> store.claim(run, LONG, true, DATA)).toList())
        .forEach(CompletableFuture::join);
    store.appendStep(runs.get(1), 7, DATA).join();
    store.complete(runs.get(3), DATA).join();

    var answers =
        together(
            () ->
                Stream.of(runs.get(0), runs.get(1), rival(runs.get(2)), runs.get(3), lease())
                    .map(run -> store.appendStep(run, 7, dataOf(run)))
                    .toList());

    assertThat(answers)
        .extracting(CompletableFuture::join)
        .containsExactly(true, true, false, false, false);
    assertThat(store.steps(runs.get(0).id()).join().get(7)).isEqualTo(dataOf(runs.get(0)));
    assertThat(store.steps(runs.get(1).id()).join().get(7)).isEqualTo(DATA);
    assertThat(database.count("semel_step")).isEqualTo(2);
  }

  @Test
  void resumableClaimsOfABatchStartWithNoSteps() {
    List<Lease> earlier = leases(3);
    for (Lease run : earlier) {
      store.claim(run, LONG, true, DATA).join();
      store.appendStep(run, 0, DATA).join();
    }
    database.execute("delete from semel_record where owner <> " + earlier.get(0).owner());

    together(() -> earlier.stream().map(run -> store.claim(rival(run), LONG, true, DATA)).toList())
        .forEach(CompletableFuture::join);

    assertThat(earlier).map(run -> store.steps(run.id()).join().size()).containsExactly(1, 0, 0);
  }

  @Test
  void completionInABatchDeletesTheSteps() {
    List<Lease> runs = leases(3);
    for (Lease run : runs) {
      store.claim(run, LONG, true, DATA).join();
      assertThat(store.appendStep(run, 0, DATA).join()).isTrue();
    }

    var answers = together(() -> runs.stream().map(run -> store.complete(run, DATA)).toList());

    assertThat(answers).allMatch(CompletableFuture::join);
    assertThat(database.count("semel_step")).isZero();
  }

  @Test
  void callsOnOneKeyKeepTheirOrderAndCopiesShareOneAnswer() {
    Lease run = lease();

    var answers =
        together(
            () -> {
              List<CompletableFuture<StoredRecord>> claims = new ArrayList<>();
              claims.add(store.claim(run, DATA));
              for (int i = 1; i < 200; i++) {
                if (i == 100) {
                  var unused = store.complete(run, DATA);
                }
                claims.add(store.claim(rival(run), DATA));
              }
              return claims;
            });

    assertThat(answers).allMatch(answer -> answer.join().owner() == run.owner());
    assertThat(answers.subList(0, 100)).allMatch(answer -> answer.join().state() == RUNNING);
    assertThat(answers.subList(100, 200)).allMatch(answer -> answer.join().state() == COMPLETED);
    assertThat(relay.roundTrips() - tripsBeforeBatch).isLessThan(20);
  }

  @Test
  void recordThatTheServerRefusesDoesNotFailItsNeighbours() {
    List<Lease> runs = leases(10);
    String isBad = "new.owner = " + runs.get(4).owner();
    database.execute(
        server.choose(
            "alter table semel_record add check (owner <> " + runs.get(4).owner() + ")",
            "create trigger refuse before insert on semel_record for each row set new.started_at ="
                + " if("
                + isBad
                + ", (select 1 union select 2), new.started_at)"));

    var answers = new ArrayList<>(claimTogether(runs));

    assertThat(kindOf(answers.remove(4))).isNotNull();
    assertThat(answers).allMatch(answer -> answer.join().state() == RUNNING);
    assertThat(database.count("semel_record")).isEqualTo(9);
  }

  @Test
  void lockedRowDoesNotHoldUpTheOtherCompletions() throws SQLException {
    List<Lease> runs = claimed(10);
    Lease locked = runs.get(4);
    List<CompletableFuture<Boolean>> answers;
    try (Connection other = lock(locked)) {

      answers = together(() -> runs.stream().map(run -> store.complete(run, DATA)).toList());

      until(() -> database.count("semel_record where state = 'completed'") == 9);
      assertThat(answers.get(4)).isNotDone();
      other.rollback();
    }
    assertThat(answers).allMatch(CompletableFuture::join);
  }

  @Test
  void callThatIsStuckDoesNotHoldUpLaterOnes() throws SQLException {
    Lease locked = claimed(1).get(0);
    try (Store wide = SqlStores.open(database.url());
        Connection other = lock(locked)) {
      wide.find(locked.id()).join();
      CompletableFuture<Boolean> stuck = wide.complete(locked, DATA);
      // More calls wait for the row than the store has connections.
      var renewals = Stream.generate(() -> wide.renew(locked)).limit(30).toList();

      assertThat(wide.claim(lease(), DATA).join().state()).isEqualTo(RUNNING);
      assertThat(stuck).isNotDone();
      assertThat(renewals).noneMatch(CompletableFuture::isDone);
      other.rollback();
      assertThat(stuck.join()).isTrue();
    }
  }

  @Test
  void batchWhoseReplyIsLostIsSentAgainAndWins() {
    List<Lease> runs = leases(10);
    loseReplyToInsertOf(runs.get(0));

    var answers =
        together(
            () ->
                runs.stream().map(run -> store.claim(run, "lost reply".getBytes(UTF_8))).toList());

    assertThat(answers)
        .extracting(answer -> answer.join().owner())
        .containsExactlyElementsOf(runs.stream().map(Lease::owner).toList());
    assertThat(relay.lostReplies()).isOne();
  }

  @Test
  void commitThatIsNotConfirmedIsUnsureForEveryMember() {
    List<Lease> runs = leases(10);
    loseReplyToInsertOf(runs.get(0));

    var answers =
        together(
            () -> {
              relay.redirect(Io.freePort());
              return runs.stream()
                  .map(run -> store.claim(run, "lost reply".getBytes(UTF_8)))
                  .toList();
            });

    assertThat(answers)
        .extracting(GroupCommitTest::kindOf)
        .containsOnly(StoreException.Kind.UNSURE);
    assertThat(database.count("semel_record")).isEqualTo(10);
  }

  @Test
  void claimWhoseCallerGaveUpIsNeverSent() {
    List<Lease> runs = leases(3);

    var answers =
        together(
            () -> {
              var claims = runs.stream().map(run -> store.claim(run, DATA)).toList();
              claims.get(1).completeExceptionally(new TimeoutException());
              return claims;
            });

    assertThat(kindOf(answers.get(1))).isEqualTo(StoreException.Kind.REFUSED);
    assertThat(answers.get(2).join().owner()).isEqualTo(runs.get(2).owner());
    assertThat(store.find(runs.get(1).id()).join()).isEmpty();
  }

  @Test
  void nodesThatRaceForTheSameKeysAgreeOnEachWinner() {
    try (Store other = SqlStores.open(database.url())) {
      for (int round = 0; round < 20; round++) {
        List<Lease> ours = leases(30);
        List<Lease> theirs = new ArrayList<>(ours.stream().map(this::rival).toList());
        Collections.reverse(theirs);

        var won = ours.stream().map(run -> store.claim(run, DATA)).toList();
        var lost = theirs.stream().map(run -> other.claim(run, DATA)).toList();

        for (int i = 0; i < ours.size(); i++) {
          assertThat(won.get(i).join().owner())
              .isEqualTo(lost.get(29 - i).join().owner())
              .isIn(ours.get(i).owner(), theirs.get(29 - i).owner());
        }
      }
    }
  }

  /** Makes calls on the store's only worker, which can therefore send none until all are made. */
  private <T> T together(Supplier<T> calls) {
    Thread test = Thread.currentThread();
    while (true) {
      List<T> made =
          store
              .find(lease().id())
              .thenApply(
                  found -> {
                    tripsBeforeBatch = relay.roundTrips();
                    return Thread.currentThread().equals(test)
                        ? List.<T>of()
                        : List.of(calls.get());
                  })
              .join();
      if (!made.isEmpty()) {
        return made.get(0);
      }
    }
  }

  private List<CompletableFuture<StoredRecord>> claimTogether(List<Lease> runs) {
    return together(() -> runs.stream().map(run -> store.claim(run, DATA)).toList());
  }

  /** PostgreSQL's driver sends bytes as they are, and MySQL's drivers send numbers as text. */
  private void loseReplyToInsertOf(Lease run) {
    relay.loseReplyTo(server.choose("lost reply", Long.toString(run.owner())));
  }

  private Connection lock(Lease run) throws SQLException {
    Connection other = database.connect();
    other.setAutoCommit(false);
    try (Statement sql = other.createStatement()) {
      sql.execute(
          "select 1 from semel_record where namespace = 'batch' and reference = '%s' for update"
              .formatted(run.id().reference()));
    }
    return other;
  }

  private void expectRecord(Lease run, StoredRecord.State state, byte[] data) {
    StoredRecord found = store.find(run.id()).join().orElseThrow();
    assertThat(List.of(found.state(), found.owner())).containsExactly(state, run.owner());
    assertThat(found.data()).isEqualTo(data);
  }

  private Lease completed(Duration retention, byte[] data) {
    Lease run = claimed(1).get(0);
    store.complete(new Lease(run.id(), run.owner(), LONG, retention), data).join();
    return run;
  }

  private List<Lease> claimed(int count) {
    List<Lease> runs = leases(count);
    runs.forEach(run -> store.claim(run, DATA).join());
    return runs;
  }

  private List<Lease> leases(int count) {
    return Stream.generate(this::lease).limit(count).toList();
  }

  private Lease lease() {
    return new Lease(
        Keys.ofOperation("batch", "test", Long.toString(random.nextLong())),
        random.nextLong(),
        LONG,
        LONG.plusMillis(random.nextInt(1 << 30)));
  }

  private Lease rival(Lease run) {
    return new Lease(run.id(), random.nextLong(), LONG, LONG);
  }

  private static byte[] dataOf(Lease run) {
    return ("'\\\0" + run.owner()).getBytes(UTF_8);
  }

  private static StoreException.Kind kindOf(CompletableFuture<?> call) {
    return ((StoreException) call.handle((answer, failure) -> failure).join()).kind();
  }
}
