package dev.semel.kafka;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.semel.Decision;
import dev.semel.Operation;
import dev.semel.RecordStatus;
import dev.semel.Semel;
import dev.semel.rig.Database;
import dev.semel.rig.Io;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.Relay;
import dev.semel.rig.Wait;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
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

  @Test
  void messageWaitsForItsStore() {
    DATABASE.execute("alter table semel_record add constraint outage check (false) not valid");
    try {
      send("outage", 2);
      node.listener("outage").start();
      until(() -> probe.count("credit", Decision.STORE_UNAVAILABLE) > DELIVERIES);
      assertThat(committed("outage")).isZero();
    } finally {
      DATABASE.execute("alter table semel_record drop constraint outage");
    }

    awaitCommitted("outage", 2);
    assertThat(credited("outage")).containsExactly("outage-1", "outage-2");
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

  @SuppressWarnings("unchecked")
  private static void send(String topic, int count) {
    KafkaTemplate<String, String> kafka = node.bean(KafkaTemplate.class);
    ids(topic, count).forEach(id -> kafka.send(topic, id).join());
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

  private static void expectListed(String name, String... keys) {
    var records = operation(name).records();
    assertThat(records.unsettled(null, 100).records())
        .extracting(RecordStatus::reference)
        .containsAll(Stream.of(keys).map(records::reference).toList());
  }
}
