package dev.semel.spring.it;

import static com.fasterxml.jackson.databind.SerializationFeature.WRITE_DATES_AS_TIMESTAMPS;
import static com.fasterxml.jackson.databind.SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.rig.Io;
import dev.semel.rig.Tier;
import dev.semel.spring.RunOnce;
import dev.semel.store.Store;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Month;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.http.ResponseEntity;
import tools.jackson.databind.json.JsonMapper;

/** Payloads and results across changes of their types, of Spring Boot, and of Semel. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(OutputCaptureExtension.class)
@Tag(Tier.QUICK)
class OperationTypesTest {
  record Payment(String id, long cents, String coupon) {}

  record PaymentWithNote(String id, long cents, String coupon, String note) {}

  record Stamped(String id, long cents, Instant sent) {}

  record Receipt(String number, long cents, String memo) {}

  record Renamed(String number, long amountCents, String memo) {}

  record RenamedText(String code, long cents, String memo) {}

  record Aliased(String number, @JsonAlias("cents") long amountCents, String memo, int fee) {}

  record Wider(String number, long cents, String memo, int fee, String note) {}

  record Narrower(String number, String memo) {}

  /** Boot's mapper reads this by the names of the parameters. */
  static final class Immutable {
    private final String number;
    private final long totalCents;

    public Immutable(String number, long totalCents) {
      this.number = number;
      this.totalCents = totalCents;
    }

    public String getNumber() {
      return number;
    }

    public long getTotalCents() {
      return totalCents;
    }
  }

  static class Billing {
    @RunOnce(name = "stamped", key = "#message.id", payload = "#message", ignoreFields = "sent")
    public Instant stamped(Stamped message) {
      return message.sent();
    }

    @RunOnce(name = "entity", key = "#key")
    public ResponseEntity<String> entity(String key) {
      return ResponseEntity.ok("secret");
    }
  }

  private static final Receipt RECEIPT = new Receipt("r-1", 500, null);
  private static final Outcome<String> REPLAY = new Outcome.Done<>("run 1", true);
  private static final Outcome<String> REUSED = new Outcome.KeyReused<>();

  private final AtomicInteger runs = new AtomicInteger();
  private App app;
  private String key;

  boolean isCustomised() {
    return false;
  }

  @BeforeAll
  void start() {
    app =
        isCustomised()
            ? App.plain(
                List.of(Billing.class),
                "spring.jackson.property-naming-strategy=SNAKE_CASE",
                "spring.jackson.default-property-inclusion=non_null")
            : App.plain(List.of(Billing.class));
  }

  @BeforeEach
  void newKey() {
    key = UUID.randomUUID().toString();
    runs.set(0);
  }

  @AfterAll
  void stop() {
    app.close();
  }

  private <T> Operation<T> operation(Class<T> type) {
    return app.bean(Semel.class).operation("charge", type);
  }

  private Outcome<String> deliver(Object payload) {
    return operation(String.class).run(key, payload, attempt -> "run " + runs.incrementAndGet());
  }

  private <T> Outcome<T> readAs(Class<T> type) {
    return operation(type)
        .run(
            key,
            attempt -> {
              throw new AssertionError("It ran again");
            });
  }

  private void store(Object result) {
    operation(Object.class).run(key, attempt -> result);
  }

  /** What a node of format 1 would store in this very application. */
  private Format1Node oldNode() {
    return new Format1Node(
        app.bean(Store.class),
        "charge",
        app.context.getBeanProvider(ObjectMapper.class).getIfUnique(Format1Node::standardMapper));
  }

  private static Object jackson2Tree(String json) {
    return Io.get(() -> new ObjectMapper().readTree(json));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void treesOfEitherJacksonAreComparedByTheirJson(int jackson) throws Exception {
    Function<String, Object> tree =
        jackson == 2 ? OperationTypesTest::jackson2Tree : JsonMapper.shared()::readTree;
    deliver(tree.apply("{\"cents\":1,\"id\":\"a\"}"));

    assertThat(deliver(tree.apply("{\"cents\":999,\"id\":\"a\"}"))).isEqualTo(REUSED);
    assertThat(deliver(tree.apply("{\"id\":\"a\",\"cents\":1.0}"))).isEqualTo(REPLAY);
  }

  @Test
  void treeThatAnOldNodeStoredReplays() {
    Object tree = JsonMapper.shared().readTree("{\"cents\":1}");
    oldNode().write(key, tree, "run 1");

    assertThat(deliver(tree)).isEqualTo(REPLAY);
  }

  @Test
  void treeAsResultReplaysUnlessAnOldNodeLostItsContent() {
    Object tree = JsonMapper.shared().readTree("{\"cents\":1}");
    store(tree);
    assertThat(readAs(Object.class)).isEqualTo(new Outcome.Done<>(Map.of("cents", 1), true));

    newKey();
    new Format1Node(app.bean(Store.class), "charge", Format1Node.standardMapper())
        .write(key, "", tree);
    assertThat(readAs(Object.class)).isEqualTo(new Outcome.NotStored<>());
  }

  @Test
  void payloadWithHiddenFieldsIsRefusedAndNotTakenForEmpty() {
    assertThatThrownBy(() -> deliver(new Object())).hasMessageContaining("cannot be written");
    assertThat(runs).hasValue(0);
  }

  @Test
  void resultWithOnlyConstructorReplays() {
    store(new Immutable("r-1", 500));

    assertThat(readAs(Immutable.class))
        .extracting("result.number", "result.totalCents")
        .containsExactly("r-1", 500L);
  }

  record Times(Instant paidAt, LocalDate day, Duration took, Date legacy) {
    static Times at(long second) {
      Instant at = Instant.ofEpochSecond(second, 5_000_000);
      return new Times(at, LocalDate.of(2026, Month.MAY, 1), Duration.ofSeconds(3), Date.from(at));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4})
  void timesThatAnOldNodeStoredOnEitherBootReplay(int boot) {
    ObjectMapper mapper = Format1Node.standardMapper();
    if (boot == 3) {
      mapper.disable(WRITE_DATES_AS_TIMESTAMPS).disable(WRITE_DURATIONS_AS_TIMESTAMPS);
      mapper.setPropertyNamingStrategy(isCustomised() ? PropertyNamingStrategies.SNAKE_CASE : null);
    }
    new Format1Node(app.bean(Store.class), "charge", mapper).write(key, Times.at(1), Times.at(7));

    assertThat(operation(Times.class).run(key, Times.at(1), attempt -> null))
        .isEqualTo(new Outcome.Done<>(Times.at(7), true));
    assertThat(deliver(Times.at(2))).isEqualTo(REUSED);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void payloadMayGainNullField(boolean storedByOldNode) {
    if (storedByOldNode) {
      oldNode().write(key, new Payment("a", 5, null), "run 1");
    } else {
      deliver(new Payment("a", 5, null));
    }

    assertThat(deliver(new PaymentWithNote("a", 5, null, null))).isEqualTo(REPLAY);
    assertThat(deliver(new PaymentWithNote("a", 5, null, "gift"))).isEqualTo(REUSED);
    assertThat(deliver(new PaymentWithNote("a", 6, null, null))).isEqualTo(REUSED);
  }

  @Test
  void payloadMayLoseNullFieldAlsoWhileItRunsOrIsUnknown() {
    Operation<String> charge = operation(String.class);
    assertThatThrownBy(
            () ->
                charge.run(
                    key,
                    new PaymentWithNote("a", 5, "c", null),
                    attempt -> {
                      assertThat(deliver(new Payment("a", 5, "c")))
                          .isInstanceOf(Outcome.InProgress.class);
                      assertThat(deliver(new Payment("a", 6, "c"))).isEqualTo(REUSED);
                      throw new IOException();
                    }))
        .isInstanceOf(IOException.class);
    assertThat(deliver(new Payment("a", 5, "c"))).isInstanceOf(Outcome.Unknown.class);
    charge.resolve(key, "run 1");

    assertThat(deliver(new Payment("a", 5, "c"))).isEqualTo(REPLAY);
    assertThat(deliver(new Payment("a", 5, null))).isEqualTo(REUSED);
  }

  @Test
  void ignoredFieldsDoNotCount() {
    Billing billing = app.bean(Billing.class);
    billing.stamped(new Stamped(key, 5, Instant.EPOCH));

    assertThat(billing.stamped(new Stamped(key, 5, Instant.now()))).isEqualTo(Instant.EPOCH);
    assertThatThrownBy(() -> billing.stamped(new Stamped(key, 6, Instant.EPOCH)))
        .hasMessageContaining("another payload");
  }

  @Test
  void ignoredFieldsMayChangeWithDeploy() {
    Function<String, Operation<String>> ignoring =
        fields -> operation(String.class).with("ignore-fields", fields);
    ignoring.apply("/meta/try").run(key, Map.of("n", 1, "meta", Map.of("try", 1)), a -> "run 1");

    assertThat(deliver(Map.of("n", 1, "meta", Map.of("try", 1)))).isEqualTo(REPLAY);
    assertThat(
            ignoring
                .apply("/meta/try, n, added")
                .run(key, Map.of("n", 1, "added", 0, "meta", Map.of("try", 2)), a -> "again"))
        .isEqualTo(REPLAY);
  }

  @Test
  void renamedResultFieldIsNeverInvented(CapturedOutput log) {
    store(RECEIPT);

    assertThat(readAs(Renamed.class)).isEqualTo(new Outcome.NotStored<>());
    assertThat(readAs(RenamedText.class)).isEqualTo(new Outcome.NotStored<>());
    assertThat(log).contains("it has 'cents' where the type has 'amount", "@JsonAlias");
  }

  @Test
  void renameIsFoundDeepInWhatAnOldNodeStored() {
    oldNode().write(key, "", Map.of("a", List.of(new Receipt("r-0", 0, null), RECEIPT)));

    assertThat(
            app.bean(Semel.class)
                .operation("charge", new TypeReference<Map<String, Set<Renamed>>>() {})
                .run(key, attempt -> null))
        .isEqualTo(new Outcome.NotStored<>());
  }

  @Test
  void resultMayGainOrLoseFieldsOrRenameThemWithAlias() {
    operation(Receipt.class).run(key, attempt -> RECEIPT);

    assertThat(readAs(Wider.class))
        .isEqualTo(new Outcome.Done<>(new Wider("r-1", 500, null, 0, null), true));
    assertThat(readAs(Narrower.class))
        .isEqualTo(new Outcome.Done<>(new Narrower("r-1", null), true));
    assertThat(readAs(Aliased.class))
        .isEqualTo(new Outcome.Done<>(new Aliased("r-1", 500, null, 0), true));
  }

  @Test
  void fractionIsNotCutOff() {
    record Decimal(String number, BigDecimal cents) {}
    store(new Decimal("r-1", new BigDecimal("12.5")));

    assertThat(readAs(Receipt.class)).isEqualTo(new Outcome.NotStored<>());
  }

  @Test
  void unreadableResultIsReportedOnceAtTheFirstRun(CapturedOutput log) {
    assertThat(app.bean(Billing.class).entity(key).getBody()).isEqualTo("secret");
    app.bean(Billing.class).entity(key + 2);

    assertThat(log.getAll())
        .containsOnlyOnce("The result of 'entity' cannot be read back")
        .doesNotContain("secret");
  }

  static final class Saved {
    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    public long id;
  }

  @Test
  void soIsOneThatLosesValueInReading(CapturedOutput log) {
    var saved = new Saved();
    saved.id = 7;
    Operation<Saved> save = app.bean(Semel.class).operation("save", Saved.class);
    save.run(key, attempt -> saved);

    assertThat(log).contains("The result of 'save' cannot be read back", "'id'");
    assertThat(save.run(key, attempt -> saved)).isEqualTo(new Outcome.NotStored<>());
  }
}
