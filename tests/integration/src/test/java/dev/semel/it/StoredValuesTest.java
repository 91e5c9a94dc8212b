package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.StandInAttempt;
import dev.semel.memory.MemoryStore;
import dev.semel.rig.Tier;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every try sees the same values: the stored copy, or a refusal. A stand-in does the same. */
@Tag(Tier.QUICK)
class StoredValuesTest {
  public static class Answer {
    public String id = "a";
  }

  public static class Declined extends Answer {}

  public static class Money {
    public long amount = 500;
    @JsonIgnore public String currency = "USD";
  }

  interface Shape {}

  record Untyped(Map<String, Object> members) {}

  record Ranked(SortedSet<Integer> tiers) {}

  record Tenders(Set<String> inOrder) {}

  record Times(
      OffsetDateTime offset, ZonedDateTime zoned, BigDecimal amount, Set<Set<String>> groups) {}

  @AutoClose private final Nodes nodes = new Nodes(MemoryStore.create());
  private final AtomicInteger runs = new AtomicInteger();

  static Stream<Arguments> lost() {
    return Stream.of(
        Arguments.of(Answer.class, new Declined(), "is a Declined and comes back as a Answer"),
        Arguments.of(
            Untyped.class,
            new Untyped(Map.of("cents", 5L)),
            "is a Long and comes back as a Integer"),
        Arguments.of(Money.class, yen(), "Money.currency"),
        Arguments.of(
            Ranked.class, new Ranked(new TreeSet<>(List.of(1, 2)).descendingSet()), "comparator"),
        Arguments.of(
            Untyped.class,
            new Untyped(new TreeMap<>(String.CASE_INSENSITIVE_ORDER)),
            "comparator"));
  }

  private static Money yen() {
    var money = new Money();
    money.currency = "JPY";
    return money;
  }

  @ParameterizedTest
  @MethodSource("lost")
  <T> void valueThatDoesNotSurviveIsRefused(Class<T> type, T value, String words) {
    var asResult =
        nodes.byCalls(
            (id, attempt) -> String.valueOf(attempt.steps().idempotent("ask", type, key -> value)));
    var asArgument =
        nodes
            .start()
            .resumable("take", type, Integer.class, (given, attempt) -> runs.incrementAndGet());

    assertThatThrownBy(() -> asResult.run("k", "k")).hasMessageContaining(words);
    assertThatThrownBy(() -> StandInAttempt.of("k").steps().idempotent("ask", type, key -> value))
        .hasMessageContaining(words);
    assertThatThrownBy(() -> asArgument.run("k", value)).hasMessageContaining(words);
    assertThat(runs).hasValue(0);
  }

  @Test
  void declaredTypeIsRefusedBeforeItsStepRuns() {
    var operation =
        nodes.byCalls(
            (id, attempt) ->
                String.valueOf(
                    attempt
                        .steps()
                        .atMostOnce(
                            "ask",
                            Shape.class,
                            key -> {
                              runs.incrementAndGet();
                              return null;
                            })));

    assertThatThrownBy(() -> operation.run("k", "k")).hasMessageContaining("no way to make one");
    assertThat(runs).hasValue(0);
  }

  @Test
  void everyTryGetsCopyWithOffsetsZonesAndDigits() {
    var times =
        new Times(
            OffsetDateTime.parse("2027-02-01T00:30+01:00"),
            ZonedDateTime.parse("2027-03-28T01:30+01:00[Europe/Paris]"),
            new BigDecimal("10.500"),
            Set.of(Set.of("a"), Set.of("b")));
    List<Times> seen = new ArrayList<>();
    var operation =
        nodes
            .start(nodes.builder().set("max-resumes", "0"))
            .resumable(
                "book",
                Times.class,
                Integer.class,
                (given, attempt) -> {
                  seen.addAll(
                      List.of(given, attempt.steps().idempotent("ask", Times.class, key -> times)));
                  return 1 / runs.getAndIncrement();
                });

    assertThatThrownBy(() -> operation.run("k", times)).isInstanceOf(ArithmeticException.class);
    assertThat(operation.run("k", times)).isEqualTo(new Outcome.Done<>(1, false));
    assertThat(seen)
        .hasSize(4)
        .allSatisfy(copy -> assertThat(copy).isEqualTo(times).isNotSameAs(times));
  }

  @Test
  void setKeepsItsOrder() {
    var tenders = new Tenders(new LinkedHashSet<>(List.of("voucher", "wallet", "card")));

    assertThat(
            StandInAttempt.of("k")
                .steps()
                .idempotent("ask", Tenders.class, key -> tenders)
                .inOrder())
        .containsExactly("voucher", "wallet", "card");
  }

  @Test
  void duplicateOfPlainOperationGetsNoMadeUpValue() {
    Semel node = nodes.start();
    Operation<Money> pay = node.operation("pay", Money.class);
    Operation<Untyped> count = node.operation("count", Untyped.class);
    pay.run("k", attempt -> yen());
    count.run("k", attempt -> new Untyped(Map.of("cents", 5L)));

    assertThat(pay.run("k", attempt -> yen())).isEqualTo(new Outcome.NotStored<>());
    assertThat(count.run("k", attempt -> null))
        .isEqualTo(new Outcome.Done<>(new Untyped(Map.of("cents", 5)), true));
  }
}
