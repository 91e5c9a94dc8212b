package dev.semel.kafka;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.semel.Decision;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.RecordStatus;
import dev.semel.Semel;
import dev.semel.internal.NodeClock;
import dev.semel.internal.engine.Engine;
import dev.semel.rig.Database;
import dev.semel.rig.Io;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.Relay;
import dev.semel.rig.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;

/** Each message is credited once or listed, by the time that its offset is committed. */
class KafkaTest {
  /** The default error handler drops a message after this many failures. */
  private static final int DELIVERIES = 10;

  private static final Database DATABASE =
      PostgresServer.shared().newDatabase("create table credit (id text)");
  private static final EmbeddedKafkaBroker BROKER =
      new EmbeddedKafkaKraftBroker(1, 1, Consumer.TOPICS)
          .brokerProperties(
              Map.of("group.initial.rebalance.delay.ms", "0", "offsets.topic.num.partitions", "1"));

  private static Consumer node;
  private static Admin admin;

  private final Consumer.Probe probe = node.bean(Consumer.Probe.class);

  @BeforeAll
  static void start() {
    BROKER.afterPropertiesSet();
    admin = Admin.create(Map.of("bootstrap.servers", BROKER.getBrokersAsString()));
    node = new Consumer(BROKER.getBrokersAsString(), DATABASE);
  }

  @AfterAll
  static void stop() {
    node.close();
    admin.close();
    BROKER.destroy();
  }

  @BeforeEach
  void reset() {
    probe.decisions.clear();
  }

  /**
   * The old owner stalls before it commits, and loses its partitions for not polling. Then it is
   * cut off from the database, which to every other party is its death.
   */
  @Test
  void messageOutlivesRebalanceAndTheDeathOfItsOldOwner() {
    var stalled = new CountDownLatch(2);
    var buried = new CountDownLatch(1);
    List<String> topics = List.of("held", "atomic");
    try (var link = new Relay(DATABASE.port());
        var old =
            new Consumer(
                BROKER.getBrokersAsString(),
                DATABASE.through(link.port()),
                "semel.lease=2s",
                "semel.shutdown-wait=0s",
                "spring.datasource.hikari.connection-timeout=250",
                "spring.kafka.listener.immediate-stop=true",
                "spring.kafka.consumer.heartbeat-interval=100ms",
                "spring.kafka.consumer.properties.max.poll.interval.ms=1000")) {
      try {
        for (String topic : topics) {
          old.bean(Consumer.Probe.class)
              .afterWrite
              .put(
                  topic + "-1",
                  () -> {
                    stalled.countDown();
                    Wait.on(buried);
                  });
          send(topic, 2);
          old.listener(topic).start();
        }
        Wait.on(stalled);
        topics.forEach(topic -> node.listener(topic).start());
        until(() -> probe.count("credit", Decision.IN_PROGRESS) > DELIVERIES);
        assertThat(committed("held")).isZero();

        link.cut();
        topics.forEach(topic -> awaitCommitted(topic, 2));
      } finally {
        topics.forEach(topic -> old.listener(topic).stop(() -> {}));
        buried.countDown();
      }
    }

    assertThat(credited("atomic")).containsExactly("atomic-1", "atomic-2");
    assertThat(credited("held")).containsExactly("held-2");
    expectListed("credit", "held-1");
  }

  @ParameterizedTest
  @CsvSource({"outage, credit", "direct, direct"})
  void messageWaitsForItsStore(String topic, String operation) {
    DATABASE.execute("alter table semel_record add constraint outage check (false) not valid");
    try {
      send(topic, 2);
      node.listener(topic).start();
      until(() -> probe.count(operation, Decision.STORE_UNAVAILABLE) > DELIVERIES);
      assertThat(committed(topic)).isZero();
    } finally {
      DATABASE.execute("alter table semel_record drop constraint outage");
    }

    awaitCommitted(topic, 2);
    assertThat(credited(topic)).containsExactly(topic + "-1", topic + "-2");
  }

  /** A transactional claim only reads, so this outage first shows when the record is written. */
  @ParameterizedTest
  @ValueSource(strings = {"unwritten", "unwritten-batch"})
  void messageWaitsForItsStoreToTakeWrites(String topic) {
    DATABASE.execute(
        "truncate credit; create sequence refusals; alter table semel_record add constraint outage"
            + " check (nextval('refusals') < 0) not valid");
    try {
      send(topic, 2);
      node.listener(topic).start();
      until(
          () ->
              DATABASE.number("select last_value from refusals") > DELIVERIES
                  || committed(topic) > 0);
      assertThat(committed(topic)).isZero();
    } finally {
      DATABASE.execute("alter table semel_record drop constraint outage; drop sequence refusals");
    }

    awaitCommitted(topic, 2);
    assertThat(credited(topic)).isEqualTo(ids(topic, 2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"mono", "monos"})
  void monoWaitsForTheRunInProgress(String topic) {
    try (var other = new OtherRun("later", topic + "-2")) {
      send(topic, 3);
      node.listener(topic).start();
      until(() -> probe.count("later", Decision.IN_PROGRESS) > DELIVERIES || committed(topic) > 1);
      assertThat(committed(topic)).isLessThan(2);
    }

    awaitCommitted(topic, 3);
    assertThat(credited(topic + "-")).isEqualTo(ids(topic, 3));
  }

  @Test
  void callWaitsThreeSecondsAtShutdown() {
    try (var other = new OtherRun("credit", "closing-1");
        var closing = patientNode()) {
      var clock = new StoppedClock(closing);
      send("closing", 1);
      var listener = closing.listener("closing");
      listener.start();
      until(() -> !clock.seen.decisions.isEmpty());

      var closed = CompletableFuture.runAsync(closing::close);
      until(() -> !listener.isRunning());

      clock.expectCallToGiveUpAfterThreeSeconds(Outcome.InProgress.class);
      closed.join();
      assertThat(committed("closing")).isZero();
    }
  }

  @Test
  void callWaitsThreeSecondsOnTheLostConnectionOfItsCaller() {
    try (var broken = patientNode()) {
      var clock = new StoppedClock(broken);
      send("broken", 1);

      broken.listener("broken").start();

      clock.expectCallToGiveUpAfterThreeSeconds(Outcome.StoreUnavailable.class);
      awaitCommitted("broken", 1);
      assertThat(credited("broken")).containsExactly("broken-1");
    }
  }

  /** No limit that depends on the lease ends its waits. */
  private static Consumer patientNode() {
    return new Consumer(BROKER.getBrokersAsString(), DATABASE, "semel.lease=2m");
  }

  /** Keeps a node's time still: it is set back to the same moment whenever a call has asked. */
  private static final class StoppedClock {
    private final Consumer.Probe seen;
    private volatile Duration passed = Duration.ZERO;

    StoppedClock(Consumer consumer) {
      seen = consumer.bean(Consumer.Probe.class);
      NodeClock clock = consumer.bean(Engine.class).clock();
      long start = clock.nanos();
      seen.afterDecision = () -> clock.advance(passed.plusNanos(start - clock.nanos()));
    }

    /** A second either way leaves room for what passes between an ask and the look at the clock. */
    void expectCallToGiveUpAfterThreeSeconds(Class<?> outcome) {
      pass(Duration.ZERO);
      pass(Duration.ofSeconds(2));
      assertThat(seen.givenUp).isEmpty();
      passed = Duration.ofSeconds(4);
      until(() -> !seen.givenUp.isEmpty());
      assertThat(seen.givenUp).first().isInstanceOf(outcome);
    }

    /** Returns once the call has acted on that time. */
    private void pass(Duration sinceStart) {
      passed = sinceStart;
      int asked = seen.decisions.size();
      until(() -> seen.decisions.size() > asked + 1 || !seen.givenUp.isEmpty());
    }
  }

  @Test
  void batchListsEachMessageThatReusesKey() {
    send("reused", List.of("a reused-1", "a reused-2", "a reused-2", "a reused-3", "b reused-4"));

    node.listener("reused").start();

    awaitCommitted("reused", 5);
    assertThat(credited("reused")).containsExactly("reused-1", "reused-4");
    assertThat(listed("reused"))
        .hasSize(2)
        .allSatisfy(run -> assertThat(run.cause().orElseThrow()).contains("another payload"));
  }

  @Test
  void singleMessageThatReusesKeyIsListedBeforeItIsDropped() {
    send("single", List.of("a single-1", "a single-2", "b single-3"));

    node.listener("single").start();

    awaitCommitted("single", 3);
    assertThat(credited("single")).containsExactly("single-1", "single-3");
    assertThat(listed("single"))
        .singleElement()
        .satisfies(run -> assertThat(run.cause().orElseThrow()).contains("another payload"));
  }

  @Test
  void batchListsEachMessageThatHasNoKey() {
    send("keyless", List.of("a keyless-1", " keyless-2", " keyless-3", "b keyless-4"));

    node.listener("keyless").start();

    awaitCommitted("keyless", 4);
    assertThat(credited("keyless")).containsExactly("keyless-1", "keyless-4");
    assertThat(listed("keyless"))
        .hasSize(2)
        .allSatisfy(run -> assertThat(run.cause().orElseThrow()).contains("no key"));
  }

  @ParameterizedTest
  @CsvSource({"misused,Set isolation=serializable", "misspelt,lenght"})
  @ExtendWith(OutputCaptureExtension.class)
  void codeThatSemelRefusesHoldsItsMessagesUntilItIsMended(
      String topic, String cure, CapturedOutput output) {
    send(topic, 2);

    try (var own = new Consumer(BROKER.getBrokersAsString(), DATABASE)) {
      own.listener(topic).start();
      until(() -> output.getAll().contains("holds its message") || committed(topic) > 0);
    }

    assertThat(committed(topic)).isZero();
    assertThat(output.getAll()).contains(cure);
  }

  @Test
  void batchTakesFromTheOperatorEachResultThatItCannotGet() {
    String large = "priced-3" + "x".repeat(2000);
    send("priced", List.of("a priced-1", "a priced-2", "b " + large, "b " + large, "c priced-4"));

    node.listener("priced").start();

    for (String cause : List.of("another payload", "result")) {
      until(() -> !listed("priced").isEmpty() || committed("priced") > 0);
      assertThat(committed("priced")).isZero();
      RecordStatus run = listed("priced").get(0);
      assertThat(run.cause().orElseThrow()).contains(cause);
      assertThat(operation("priced").records().resolve(run.reference(), "settled")).isTrue();
    }
    awaitCommitted("priced", 5);
    assertThat(credited("priced")).containsExactly("priced-1", large, "priced-4");
    assertThat(probe.receipts)
        .containsExactly(
            "receipt priced-1", "settled", "receipt " + large, "settled", "receipt priced-4");
  }

  @Test
  void batchGoesOnWithoutTheMessagesThatItsRollbackLeftInDoubt() {
    startBatchThatFailsOnce("batch");

    awaitCommitted("batch", 5);
    assertThat(credited("batch")).containsExactly("batch-4", "batch-5");
    expectListed("credit", "batch-1", "batch-2", "batch-3");
  }

  @Test
  void transactionalOperationMakesAllCreditsOfTheBatch() {
    startBatchThatFailsOnce("joined");

    awaitCommitted("joined", 5);
    assertThat(credited("joined")).isEqualTo(ids("joined", 5));
  }

  @Test
  void batchThatNeedsResultsWaitsForTheOperator() {
    startBatchThatFailsOnce("valued");
    until(() -> probe.count("valued", Decision.OUTCOME_UNKNOWN) > 1);
    expectListed("valued", "valued-1", "valued-2", "valued-3");
    assertThat(committed("valued")).isZero();

    ids("valued", 3).forEach(operation("valued")::forget);

    awaitCommitted("valued", 5);
    assertThat(credited("valued")).isEqualTo(ids("valued", 5));
  }

  @Test
  void operationDoesNotGoOnAsIfItsOwnCallHadWorked() {
    failOnce("outer-1");
    assertThatIllegalStateException()
        .isThrownBy(() -> node.bean(Consumer.Wallets.class).credit("outer-1"));
    send("outer", 2);

    node.listener("outer").start();

    awaitCommitted("outer", 2);
    assertThat(credited("outer")).containsExactly("outer-2", "outer-2-paid");
    expectListed("payout", "outer-1");
  }

  private void startBatchThatFailsOnce(String topic) {
    failOnce(topic + "-3");
    send(topic, 5);
    node.listener(topic).start();
  }

  private void failOnce(String id) {
    probe.afterWrite.put(
        id,
        () -> {
          throw new IllegalStateException("A passing failure");
        });
  }

  /** Holds a key until it is closed, and then frees it. */
  private static final class OtherRun implements AutoCloseable {
    private final CountDownLatch over = new CountDownLatch(1);
    private final CompletableFuture<?> ended;

    OtherRun(String name, String key) {
      var begun = new CountDownLatch(1);
      ended =
          CompletableFuture.supplyAsync(
              () ->
                  operation(name)
                      .run(
                          key,
                          attempt -> {
                            begun.countDown();
                            Wait.on(over);
                            attempt.release();
                            return "";
                          }));
      Wait.on(begun);
    }

    @Override
    public void close() {
      over.countDown();
      ended.join();
    }
  }

  private static void send(String topic, int count) {
    send(topic, ids(topic, count));
  }

  @SuppressWarnings("unchecked")
  private static void send(String topic, List<String> messages) {
    KafkaTemplate<String, String> kafka = node.bean(KafkaTemplate.class);
    messages.forEach(message -> kafka.send(topic, message).join());
  }

  private static List<String> ids(String topic, int count) {
    return IntStream.rangeClosed(1, count).mapToObj(i -> topic + "-" + i).toList();
  }

  private static long committed(String group) {
    return Io.get(() -> admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get())
        .values()
        .stream()
        .mapToLong(OffsetAndMetadata::offset)
        .sum();
  }

  private static void awaitCommitted(String group, long offset) {
    until(() -> committed(group), now -> now == offset);
  }

  private static List<String> credited(String topic) {
    return DATABASE.column("select id from credit where id like '" + topic + "%' order by id");
  }

  private static Operation<String> operation(String name) {
    return node.bean(Semel.class).operation(name, String.class);
  }

  private static List<RecordStatus> listed(String name) {
    return operation(name).records().unsettled(null, 100).records().stream()
        .filter(run -> run.route().orElse("").equals(name))
        .toList();
  }

  private static void expectListed(String name, String... keys) {
    var records = operation(name).records();
    assertThat(records.unsettled(null, 100).records())
        .extracting(RecordStatus::reference)
        .containsAll(Stream.of(keys).map(records::reference).toList());
  }
}
