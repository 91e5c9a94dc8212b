package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.semel.Outcome;
import dev.semel.ResumableOperation;
import dev.semel.Semel;
import dev.semel.StandInAttempt;
import dev.semel.Steps;
import dev.semel.memory.MemoryStore;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Each misuse names its step and its cure, and leaves the run as it was. */
class StepMisuseTest {
  static final class Unreadable {
    public final int id;

    Unreadable(int id, int more) {
      this.id = id + more;
    }

    /** With two constructors, a mapper cannot tell which to call. */
    Unreadable(int id, int more, int most) {
      this(id, more + most);
    }
  }

  static final class Unwritable {
    public int getId() {
      return Integer.parseInt("not loaded");
    }
  }

  record Holder(Runnable task) {}

  record Card(
      String holder,
      @JsonProperty(access = JsonProperty.Access.WRITE_ONLY) String token,
      @JsonIgnore int fee) {}

  record Wallet(List<Card> cards) {}

  private final Nodes nodes = new Nodes(MemoryStore.create());
  private final AtomicInteger charges = new AtomicInteger();

  @AfterEach
  void close() {
    nodes.close();
  }

  /** The run has charged before the misuse, and mended code finishes it without charging again. */
  private void expect(Consumer<Steps> misuse, String... words) {
    String key = UUID.randomUUID().toString();
    Function<Consumer<Steps>, Outcome<String>> run =
        rest ->
            nodes
                .byCalls(
                    (order, attempt) -> {
                      attempt
                          .steps()
                          .atMostOnce("charge", Integer.class, step -> charges.incrementAndGet());
                      rest.accept(attempt.steps());
                      return "done";
                    })
                .with("max-response", "1KB")
                .failingOn(RuntimeException.class)
                .run(key, "a");
    charges.set(0);

    assertThatThrownBy(() -> run.apply(misuse)).hasMessageContainingAll(words);
    assertThat(
            run.apply(
                steps ->
                    Stream.concat(
                            Stream.of("a", "outer"),
                            IntStream.range(1, 10_000).mapToObj(i -> "item " + i))
                        .forEach(steps::removed)))
        .isEqualTo(new Outcome.Done<>("done", false));
    assertThat(charges).hasValue(1);
  }

  @Test
  void names() {
    expect(
        steps -> steps.idempotent("charge", key -> {}),
        "'charge' stands twice",
        "a name of its own");
    expect(steps -> steps.idempotent(" ", key -> {}), "' ' needs another name");
    expect(steps -> steps.idempotent("\uD800", key -> {}), "needs another name");
    expect(
        steps -> steps.idempotent("outer", key -> steps.idempotent("in\nner", other -> {})),
        "'inU+000Aner'",
        "'outer'",
        "none inside another");
  }

  @Test
  void results() {
    expect(
        steps -> steps.idempotent("a", Unwritable.class, key -> new Unwritable()),
        "'a'",
        "cannot be written",
        "record");
    expect(
        steps -> steps.idempotent("a", Unreadable.class, key -> new Unreadable(1, 2)),
        "'a'",
        "cannot be read back",
        "record");
    expect(
        steps -> steps.idempotent("a", String.class, key -> "x".repeat(2000)),
        "'a'",
        "more than 1024 bytes",
        "'max-response'");
  }

  @Test
  void fieldThatResumedRunWouldLackIsRefused() {
    var pay =
        nodes
            .start()
            .resumable(
                "wallet", Wallet.class, Integer.class, (wallet, attempt) -> wallet.cards().size());

    assertThatThrownBy(() -> pay.run("k", new Wallet(List.of(new Card("ana", "tok", 0)))))
        .hasMessageContainingAll("Card.token", "Nothing was run");
    assertThat(pay.run("k", new Wallet(List.of(new Card("ana", null, 0)))))
        .isEqualTo(new Outcome.Done<>(1, false));
    expect(
        steps -> steps.idempotent("a", Card.class, key -> new Card("ana", null, 30)),
        "'a'",
        "Card.fee",
        "transient");
  }

  @Test
  void transactionNeedsSqlStore() {
    expect(
        steps -> steps.inTransaction("open", connection -> {}),
        "'open'",
        "needs a SQL store",
        "the memory store");
  }

  @Test
  void runHasAtMostTenThousandSteps() {
    expect(
        steps -> IntStream.range(1, 20_000).forEach(i -> steps.idempotent("item " + i, key -> {})),
        "'item 10000'",
        "the 10000 that a run may have");
  }

  @Test
  void stepThatThrewMayBeTriedAgainInTheSameRun() {
    var operation =
        nodes.byCalls(
            (order, attempt) -> {
              assertThatThrownBy(
                      () ->
                          attempt
                              .steps()
                              .idempotent(
                                  "a",
                                  key -> {
                                    throw new IOException();
                                  }))
                  .isInstanceOf(IOException.class);
              return attempt.steps().idempotent("a", String.class, key -> "second");
            });

    assertThat(operation.run("k", "a")).isEqualTo(new Outcome.Done<>("second", false));
  }

  @Test
  void resultOfAtMostOnceThatCannotBeStoredLeavesItInDoubt() {
    var operation =
        nodes.byCalls(
            (order, attempt) ->
                ""
                    + attempt
                        .steps()
                        .atMostOnce(
                            "mail",
                            Card.class,
                            key -> new Card("ana", null, charges.incrementAndGet()))
                        .fee());

    assertThatThrownBy(() -> operation.run("k", "a"))
        .hasMessageContainingAll("'mail'", "cannot be read back");
    assertThat(operation.run("k", "a")).isInstanceOf(Outcome.Unknown.class);
    assertThat(charges).hasValue(1);
  }

  @Test
  void storedResultThatNewCodeCannotReadIsKept() {
    ResumableOperation.Work<String, String> old =
        (order, attempt) ->
            attempt
                .steps()
                .idempotent("a", String.class, key -> "text " + charges.incrementAndGet());
    assertThatThrownBy(
            () ->
                nodes
                    .byCalls(
                        (order, attempt) -> {
                          throw new IllegalStateException(old.run(order, attempt));
                        })
                    .run("k", "a"))
        .hasMessage("text 1");

    assertThatThrownBy(
            () ->
                nodes
                    .byCalls(
                        (order, attempt) ->
                            "" + attempt.steps().idempotent("a", Long.class, key -> 1L))
                    .run("k", "a"))
        .hasMessageContainingAll("'a' is done", "cannot be read as java.lang.Long", "It is kept");
    assertThat(nodes.byCalls(old).run("k", "a")).isEqualTo(new Outcome.Done<>("text 1", false));
  }

  @Test
  void argumentsThatCannotBeStoredAreRefusedBeforeAnythingRuns() {
    Semel semel = nodes.start();
    for (Class<?> type : List.of(InputStream.class, Unreadable.class, Object.class)) {
      assertThatThrownBy(() -> semel.resumable("a", type, String.class, (argument, attempt) -> ""))
          .hasMessageContainingAll(type.getTypeName(), "cannot be read back", "records or ids");
    }
    var holding =
        semel.resumable(
            "holding",
            Holder.class,
            Integer.class,
            (argument, attempt) -> charges.incrementAndGet());
    var large =
        semel
            .resumable(
                "large",
                String.class,
                Integer.class,
                (argument, attempt) -> charges.incrementAndGet())
            .with("max-response", "1KB");

    assertThatThrownBy(() -> holding.run("k", new Holder(() -> {})))
        .hasMessageContaining("Nothing was run");
    assertThatThrownBy(() -> large.run("k", "x".repeat(2000)))
        .hasMessageContainingAll("nothing was run", "'max-response'");
    assertThat(large.run("k", "small")).isEqualTo(new Outcome.Done<>(1, false));
    assertThatThrownBy(
            () -> semel.resumable("large", String.class, String.class, (argument, attempt) -> ""))
        .hasMessageContaining("already");
  }

  @Test
  void resumeIsNeverInheritedAndExcludesWhatCannotKeepSteps() {
    String route = "routes.a.";
    assertThatThrownBy(() -> nodes.builder().set("unknown-outcome", "resume").build())
        .hasMessageContaining("would simply run again");
    assertThatThrownBy(() -> Site.settings("unknown-outcome=resume").build())
        .hasMessageContaining("would simply run again");
    Map.of(
            "store-down=pass",
            "excludes 'store-down=pass'",
            route + "transactional=true",
            "excludes 'transactional'",
            route + "fail-on=no.Such",
            "not the full name of an exception",
            route + "max-resumes=3",
            "only its retry resumes")
        .forEach(
            (setting, words) ->
                assertThatThrownBy(
                        () ->
                            Site.settings(
                                    route + "paths=/a", route + "unknown-outcome=resume", setting)
                                .build())
                    .hasMessageContaining(words));
    assertThatThrownBy(
            () -> Site.settings(route + "paths=/a", route + "fail-on=java.io.IOException").build())
        .hasMessageContaining("no effect");
  }

  @Test
  void standInRunsEachStepUnderTheSameRules() {
    Steps steps = StandInAttempt.of("k").steps();

    assertThat(steps.inTransaction("open", Long.class, connection -> 7L)).isEqualTo(7);
    assertThat(steps.idempotent("charge", String.class, key -> key))
        .isEqualTo(StandInAttempt.of("k").steps().atMostOnce("charge", String.class, key -> key));
    assertThatThrownBy(() -> steps.atMostOnce("open", key -> {}))
        .hasMessageContaining("stands twice");
    assertThatThrownBy(() -> steps.inTransaction("sql", Connection::createStatement))
        .hasMessageContaining("was given no connection");
  }
}
