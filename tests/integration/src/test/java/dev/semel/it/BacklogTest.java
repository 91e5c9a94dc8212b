package dev.semel.it;

import static dev.semel.it.ResumingNode.KILLER;
import static dev.semel.it.ResumingNode.SLOW;
import static dev.semel.it.ResumingNode.finishedBy;
import static dev.semel.it.ResumingNode.leaveDue;
import static dev.semel.it.ResumingNode.padded;
import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.semel.Outcome;
import dev.semel.RecordStatus;
import dev.semel.Semel;
import dev.semel.StepStatus;
import dev.semel.postgres.PostgresStore;
import dev.semel.redis.RedisStore;
import dev.semel.rig.Child;
import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Due runs all finish, however many or large they are, and whatever one of them does. */
class BacklogTest extends SiteTest {

  /** The second sweep would come after an hour. */
  @ParameterizedTest
  @EnumSource(names = {"REDIS", "POSTGRES"})
  void backlogDrainsWithoutWaitingForASweep(StoreUrls kind) {
    Store store = open(kind.start(this::closing));
    leaveDue(store, 300, i -> "run" + i);
    Queue<String> paid = new ConcurrentLinkedQueue<>();
    Semel node = closing(Semel.builder().store(store).set("sweep-interval", "1h").build());

    var pay = ResumingNode.pay(node, paid::add);
    // A call shows that the operation has all its settings, and an operator's change starts a
    // sweep.
    pay.run("run0", "run0");
    pay.records().resume(pay.records().reference("run1"));

    until(() -> unsettledIn(store) == 0);
    assertThat(paid).hasSize(300).doesNotHaveDuplicates();
  }

  @Test
  void largeArgumentsFitASmallHeap() {
    String url = StoreUrls.REDIS.start(this::closing);
    Store store = open(url);
    leaveDue(store, 110, i -> i < 105 ? padded("large" + i, 950_000) : "small" + i);

    Child node = closing(ResumingNode.start(url));

    until(Duration.ofMinutes(2), () -> unsettledIn(store), left -> left == 0);
    assertThat(finishedBy(node)).hasSize(110).doesNotHaveDuplicates();
    assertThat(node.output()).contains("listed ").doesNotContain("OutOfMemoryError");
  }

  @ParameterizedTest
  @MethodSource("dev.semel.it.SharedStores#chosen")
  void listLoadsNeitherArgumentsNorResults(String store) {
    Nodes nodes = closing(new Nodes(SharedStores.named(store)));
    var link = new Link(nodes.store);
    Semel node = nodes.start(nodes.builder().store(link.store).set("max-resumes", "0"));
    var pay =
        node.resumable(
            "pay",
            String.class,
            String.class,
            (given, attempt) -> {
              attempt.steps().idempotent("quote", String.class, key -> given);
              attempt
                  .steps()
                  .atMostOnce(
                      "charge",
                      key -> {
                        throw new IllegalStateException("unknown");
                      });
              return "";
            });
    assertThatThrownBy(() -> pay.run("k", padded("k", 100_000))).hasMessageContaining("unknown");
    RecordStatus whole = Nodes.awaitOperator(pay, "k");

    for (String load : List.of("find", "steps")) {
      link.failEach(load);
      assertThat(pay.records().unsettled(null, 10).records())
          .extracting(RecordStatus::toString, RecordStatus::exception, RecordStatus::version)
          .containsExactly(
              tuple(
                  whole.toString(),
                  Optional.of(IllegalStateException.class.getName()),
                  whole.version()));
    }
    assertThat(whole.steps()).extracting(StepStatus::isInDoubt).containsExactly(false, true);
  }

  @ParameterizedTest
  @MethodSource("dev.semel.it.SharedStores#chosen")
  void runThatHasFilledItsLogResumesAndIsRefusedItsNextStep(String store) {
    Nodes nodes = closing(new Nodes(SharedStores.named(store)));
    String result = padded("page", 100_000);
    Queue<Integer> ran = new ConcurrentLinkedQueue<>();
    var pay =
        nodes.byCalls(
            (given, attempt) -> {
              for (int i = 0; i < 1000; i++) {
                int page = i;
                attempt
                    .steps()
                    .atMostOnce("page " + page, String.class, key -> ran.add(page) ? result : "");
                if (page == 160 && !attempt.followsLostRun()) {
                  throw new IllegalStateException("cut off");
                }
              }
              return "";
            });

    assertThatThrownBy(() -> pay.run("k", "a")).hasMessage("cut off");
    assertThatThrownBy(() -> pay.run("k", "a"))
        .hasMessageContainingAll("page 168", "has not begun", "max-response");

    assertThat(ran).hasSize(168).doesNotHaveDuplicates();
    assertThat(Nodes.awaitOperator(pay, "k").steps()).hasSize(168).allMatch(StepStatus::isDone);
  }

  /** The server answers each write with the error of a full disk. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void resultIsKeptUntilAFullDiskHasRoom(boolean ofStep) {
    Database database = PostgresServer.shared().newDatabase();
    Semel node =
        closing(
            Semel.builder()
                .store(open(database.url()))
                .set("sweep-interval", "20ms")
                .set("resume-pause", "1ms")
                .build());
    database.execute(
        "create sequence refusals; create function no_room() returns trigger language plpgsql as $$"
            + " begin perform nextval('refusals'); raise disk_full; end $$");
    Runnable fill =
        () ->
            database.execute(
                "create trigger no_room before insert or update on semel_record for each row"
                    + " execute function no_room(); create trigger no_room before insert on"
                    + " semel_step for each row execute function no_room()");
    var charges = new AtomicInteger();
    var pay =
        node.resumable(
            "pay",
            String.class,
            String.class,
            (given, attempt) -> {
              String charge =
                  attempt
                      .steps()
                      .atMostOnce(
                          "charge",
                          String.class,
                          key -> {
                            if (ofStep) {
                              fill.run();
                            }
                            return "charge " + charges.incrementAndGet();
                          });
              if (!ofStep) {
                fill.run();
              }
              return charge;
            });

    pay.run("k", "a");
    until(() -> database.number("select last_value from refusals") >= 6);
    database.execute("drop function no_room cascade");

    Nodes.awaitFinished(pay, "k");
    assertThat(pay.run("k", "a")).isEqualTo(new Outcome.Done<>("charge 1", true));
  }

  /** They have three tries each, and the killer needs as many nodes. */
  @Test
  void runsBesideOneThatEndsTheJvmFinish() {
    String url = StoreUrls.REDIS.start(this::closing);
    Store store = open(url);
    leaveDue(store, 6, i -> i == 0 ? KILLER : SLOW + i);
    List<String> paid = new ArrayList<>();

    for (int tries = 0; tries < 3; tries++) {
      Child node =
          closing(
              ResumingNode.start(
                  url, "max-resumes=3", "lease=2s", "resume-pause=1ms", "sweep-interval=50ms"));
      assertThat(node.exitCode()).isOne();
      paid.addAll(finishedBy(node));
    }
    Child last = closing(ResumingNode.start(url, "sweep-interval=50ms"));

    until(() -> unsettledIn(store) == 1);
    paid.addAll(finishedBy(last));
    assertThat(paid).hasSize(5).doesNotHaveDuplicates();
  }

  private Store open(String url) {
    return closing(url.startsWith("redis") ? RedisStore.open(url) : PostgresStore.open(url));
  }

  private static long unsettledIn(Store store) {
    return store.totals("semel").join().count();
  }
}
