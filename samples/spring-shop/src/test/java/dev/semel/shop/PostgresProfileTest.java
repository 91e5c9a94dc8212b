package dev.semel.shop;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Listener;
import dev.semel.Steps;
import dev.semel.rig.Child;
import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.Wait;
import dev.semel.servlet.Records;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CyclicBarrier;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.DefaultMessageListenerContainer;

class PostgresProfileTest {
  private static final Database database = PostgresServer.shared().newDatabase();
  private static final int port = Io.freePort();

  @AutoClose
  static final ConfigurableApplicationContext shop =
      SpringApplication.run(
          Shop.class,
          "--spring.profiles.active=postgres",
          "--spring.datasource.url=" + database.url(),
          "--server.port=" + port,
          "--spring.artemis.embedded.persistent=false",
          "--semel.sweep-interval=100ms",
          "--logging.level.dev.semel.shop=warn");

  private final TaskBoard board = shop.getBean(TaskBoard.class);

  private static Http post(String path, String json) {
    return Http.post(port, path)
        .json(json)
        .header(
            "Authorization",
            "Basic " + Base64.getEncoder().encodeToString("demo:demo".getBytes(UTF_8)));
  }

  private static List<String> outcomes(Http... requests) {
    return Stream.of(requests).map(request -> request.send().outcome()).toList();
  }

  @Test
  void orderIsSoldAndShippedOnceAndStockIsEditedByVersion() {
    Http order = post("/orders", "{\"productId\":1,\"quantity\":2}").newKey();
    Http edit = post("/products/1", "{\"name\":\"Tea\",\"stock\":1}").method("PUT");

    assertThat(outcomes(order.header("Authorization"), order, order))
        .containsExactly("401", "201", "201 replay");
    assertThat(database.number("select stock from product where id = 1")).isEqualTo(98);
    until(
        () ->
            database.count(
                    "shipment join purchase on purchase.id = purchase_id where product_id = 1")
                == 1);
    assertThat(
            outcomes(
                edit.header("If-Match", "\"0\""), edit.header("If-Match", "\"1\""), order.newKey()))
        .containsExactly("412 precondition-failed", "200", "422");
  }

  @Test
  void declinedOrderPutsItsStockBack() {
    database.execute("insert into product values (3, 'Sugar', 80, 0)");
    Http order = post("/orders", "{\"productId\":3,\"quantity\":60}").newKey();

    assertThat(outcomes(order, order)).containsExactly("422", "422 replay");
    assertThat(database.column("select stock || ' ' || version from product where id = 3"))
        .containsExactly("80 2");
    assertThat(database.count("purchase where product_id = 3")).isZero();
  }

  /** The broker gives a message up after ten deliveries. */
  @Test
  void messageWaitsForItsStore() {
    UUID purchase = UUID.randomUUID();
    var refusals =
        shop.getBean(MeterRegistry.class)
            .counter("semel.requests", "outcome", "store-unavailable", "route", "ship");
    database.execute("alter table semel_record rename column state to out_of_order");
    try {
      shop.getBean(ShippingQueue.class).send(purchase);
      until(() -> refusals.count() > 10);
    } finally {
      database.execute("alter table semel_record rename column out_of_order to state");
    }

    until(() -> database.count("shipment where purchase_id = '" + purchase + "'") == 1);
  }

  /** The claim only reads, so this outage first shows at the commit. */
  @Test
  void messageWaitsForItsStoreToTakeWrites() {
    UUID purchase = UUID.randomUUID();
    database.execute(
        "create sequence refusals; alter table semel_record add constraint outage"
            + " check (nextval('refusals') < 0) not valid");
    try {
      shop.getBean(ShippingQueue.class).send(purchase);
      until(() -> database.number("select last_value from refusals") >= 10);
    } finally {
      database.execute("alter table semel_record drop constraint outage");
    }

    until(() -> database.count("shipment where purchase_id = '" + purchase + "'") == 1);
  }

  /** Ends its JVM, with no shutdown, between an order's last commit and its message. */
  public static final class CrashAfterSettling implements Listener {
    @Override
    public void stepEnded(
        String route, String reference, String step, Steps.Ending ending, Duration took) {
      if (step.equals("settle")) {
        Runtime.getRuntime().halt(137);
      }
    }
  }

  @Test
  void orderOfCrashedNodeIsShippedWithNoRetry(@TempDir Path broker) {
    database.execute("insert into product values (2, 'Cocoa', 10, 0)");
    int doomedPort = Io.freePort();
    Http order = post("/orders", "{\"productId\":2,\"quantity\":3}").newKey();
    try (Child doomed =
        Child.main(
                Shop.class,
                "--spring.profiles.active=postgres",
                "--spring.datasource.url=" + database.url(),
                "--spring.artemis.embedded.data-directory=" + broker,
                "--server.port=" + doomedPort,
                "--semel.lease=2s",
                "--semel.listener=" + CrashAfterSettling.class.getName())
            .awaitOutput("Started Shop")) {
      assertThat(order.to(doomedPort).send().status()).isZero();
      assertThat(doomed.exitCode()).isEqualTo(137);
    }
    String ofOrder = " join purchase on purchase.id = purchase_id where product_id = 2";

    until(() -> database.count("shipment" + ofOrder) == 1);
    until(() -> shop.getBean(Records.class).unsettled(null, 10).records(), List::isEmpty);

    assertThat(order.settle().status()).isEqualTo(201);
    assertThat(database.count("charge" + ofOrder + " and charge_id = charge.id")).isEqualTo(1);
    assertThat(database.count("charge" + ofOrder)).isEqualTo(1);
    assertThat(database.count("shipment" + ofOrder)).isEqualTo(1);
    assertThat(database.number("select stock from product where id = 2")).isEqualTo(7);
  }

  @Test
  void badInputIsNamed() {
    Http edit = post("/products/1", "{\"name\":\"Tea\"}").method("PUT").header("If-Match", "*");
    Http order = post("/orders", "{\"productId\":1,\"quantity\":1.9}").newKey();

    assertThat(
            Stream.of(
                    edit,
                    edit.json("{\"name\":[],\"stock\":1}"),
                    order,
                    order.json("{\"quantity\":0}"),
                    order.json("{\"productId\":1,\"quantity\":99999999999}"),
                    order.json("{\"productId\":1,"),
                    edit.json("{\"name\":\"Tea,\"stock\":1}"),
                    edit.json("{\"stock\":1,\"name\":\"Tea}"),
                    order.json("[]"),
                    order.json("{\"productId\":9,\"quantity\":1}"),
                    order.header("Authorization", "Basic ZGVtbzp3cm9uZw=="))
                .map(Http::send)
                .map(answer -> answer.status() + " " + answer.json().path("detail").asText()))
        .containsExactly(
            "400 'stock' is missing.",
            "400 'name' must be text.",
            "400 'quantity' must be a whole number within its limits.",
            "400 'productId' is missing. 'quantity' must be greater than or equal to 1.",
            "400 'quantity' must be a whole number within its limits.",
            "400 The JSON is malformed at line 1, column 16.",
            "400 The JSON is malformed at line 1, column 15.",
            "400 The JSON is malformed at line 1, column 24.",
            "400 The body must be a JSON object.",
            "422 There is no such product.",
            "401 The user name or password is wrong.");
  }

  @Test
  void uniqueConstraintStandsBehindTheNaturalKey() {
    Http customer = post("/customers", "{\"name\":\"A\",\"taxNumber\":\"123\"}");
    assertThat(outcomes(customer, customer)).containsExactly("201", "422 duplicate");

    database.execute(
        "update semel_record set expires_at = now() where xmin in (select xmin from customer)");

    assertThat(customer.send().text()).contains("422", "has this tax number");
    assertThat(database.count("customer")).isEqualTo(1);
  }

  @Test
  void thousandMessagesDeliveredThreeTimesToTwoConsumersShipThousandTimes() {
    JmsTemplate jms = shop.getBean(JmsTemplate.class);
    var container =
        (DefaultMessageListenerContainer)
            shop.getBean(JmsListenerEndpointRegistry.class)
                .getListenerContainers()
                .iterator()
                .next();
    until(() -> container.getActiveConsumerCount() == 2);

    IntStream.range(0, 3000)
        .forEach(i -> jms.convertAndSend("shipping", new UUID(0, i / 3).toString()));
    var broker =
        shop.getBean(org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ.class)
            .getActiveMQServer();
    until(
        Duration.ofSeconds(90),
        () -> broker.locateQueue("shipping").getMessagesAcknowledged(),
        count -> count >= 3000);

    assertThat(
            database.column(
                "select purchase_id from shipment where purchase_id::text like '00000000-0000%'"))
        .hasSize(1000)
        .doesNotHaveDuplicates();
    assertThat(broker.locateQueue("shipping.review").getMessageCount()).isZero();
  }

  @Test
  void taskEndsDoneWithNoFollowUpOrExpiredWithOne() {
    List<String> endings = race("guarded", 1000, board::finish, board::expire);

    assertThat(endings).hasSize(1000).containsOnly("DONE 0", "EXPIRED 1");
  }

  @Test
  void withoutTheVersionTaskCanBeDoneAndFollowedUp() {
    JdbcTemplate jdbc = shop.getBean(JdbcTemplate.class);
    var bothHaveRead = new CyclicBarrier(2);
    BiConsumer<UUID, Runnable> ifOpen =
        (id, write) -> {
          boolean open =
              "OPEN"
                  .equals(
                      jdbc.queryForObject("select state from task where id = ?", String.class, id));
          Io.get(bothHaveRead::await);
          if (open) {
            write.run();
          }
        };

    List<String> endings =
        race(
            "control",
            100,
            id ->
                ifOpen.accept(
                    id, () -> jdbc.update("update task set state = 'DONE' where id = ?", id)),
            id ->
                ifOpen.accept(
                    id,
                    () -> {
                      jdbc.update("update task set state = 'EXPIRED' where id = ?", id);
                      jdbc.update(
                          "insert into task values (?, '', 'OPEN', null, ?, 0)",
                          UUID.randomUUID(),
                          id);
                    }));

    assertThat(endings).contains("DONE 1");
  }

  @Test
  void scheduledJobExpiresOverdueTask() {
    String id =
        post("/tasks", "{\"title\":\"Count the stock\",\"dueInSeconds\":0}")
            .send()
            .json()
            .get("id")
            .asText();

    until(() -> database.count("task where follows = '" + id + "'") == 1);

    assertThat(post("/tasks/" + id + "/done", "{}").newKey().send().status()).isEqualTo(409);
  }

  /** Each task's state and its number of follow-ups. */
  private List<String> race(String title, int rounds, Consumer<UUID> worker, Consumer<UUID> job) {
    List<UUID> ids =
        Stream.generate(() -> board.add(title, Instant.now().plusSeconds(3600)).id)
            .limit(rounds)
            .toList();
    var start = new CyclicBarrier(2);
    Wait.forAll(
        2,
        2,
        side -> {
          for (UUID id : ids) {
            Io.get(() -> start.await(60, SECONDS));
            (side == 0 ? worker : job).accept(id);
          }
          return true;
        });
    return database.column(
        "select state || ' ' || (select count(*) from task f where f.follows = t.id) from task t"
            + " where follows is null and title = '"
            + title
            + "'");
  }
}
