package dev.semel.internal.http;

import static dev.semel.internal.http.KeyFate.DOUBT;
import static dev.semel.internal.http.KeyFate.FREE;
import static dev.semel.internal.http.KeyFate.ROLL_BACK;
import static dev.semel.internal.http.KeyFate.STORE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.http.RunFacts.Author;
import dev.semel.internal.http.RunFacts.End;
import dev.semel.internal.http.RunFacts.Start;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.PathPattern;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Holds every combination of facts to the manual's table, and to the rule that the table follows.
 */
class KeyFateTest {
  private static final Route PLAIN = route();
  private static final Route RERUN = route("unknown-outcome", "rerun");
  private static final Route STRICT = route("retryable-statuses", "429");
  private static final Route TRANSACTIONAL = route("transactional", "true");
  private static final Map<KeyFate, String> WORDS =
      Map.of(
          STORE,
          "Stored",
          KeyFate.STORE_IN_DOUBT,
          "Stored, and in doubt",
          FREE,
          "Freed",
          DOUBT,
          "In doubt",
          ROLL_BACK,
          "Rolled back");

  private static Route route(String... setting) {
    var config = new Config();
    if (setting.length > 0) {
      config.set(setting[0], setting[1]);
    }
    return new Route(PathPattern.parse("/**"), config);
  }

  private static List<RunFacts> everyCombination() {
    List<RunFacts> all = new ArrayList<>();
    for (Start start : Start.values()) {
      for (End end : End.values()) {
        for (Author author : Author.values()) {
          for (Key.Source key : Key.Source.values()) {
            for (int status : statusesOf(end)) {
              for (int flags = 0; flags < 8; flags++) {
                all.add(
                    new RunFacts(
                        start,
                        end,
                        author,
                        status,
                        flags % 2 == 1,
                        key,
                        flags / 2 == 1,
                        flags / 4 == 1,
                        RunFacts.Steps.NONE));
              }
            }
          }
        }
      }
    }
    return all;
  }

  private static int[] statusesOf(End end) {
    return switch (end) {
      case ANSWERED, EXCEPTION_ANSWERED -> IntStream.range(200, 600).toArray();
      case DENIED -> new int[] {403};
      case THREW, CUT_OFF -> new int[] {0};
    };
  }

  private static boolean answers(RunFacts run, Author author) {
    return run.author() == author
        && (run.end() == End.ANSWERED || run.end() == End.EXCEPTION_ANSWERED);
  }

  /**
   * The manual's rows by their first words, with the runs that each speaks of. The first to fit
   * counts.
   */
  private static Map<String, BiPredicate<RunFacts, Route>> rows() {
    Map<String, BiPredicate<RunFacts, Route>> rows = new LinkedHashMap<>();
    rows.put("An async timeout", (run, route) -> run.end() == End.CUT_OFF);
    rows.put("`Attempt.declareUnknown()`", (run, route) -> run.declaredUnknown());
    rows.put("`Attempt.release()`", (run, route) -> run.released());
    rows.put(
        "A refusal before",
        (run, route) ->
            run.start() == Start.NEVER_BEGAN && !(run.end() == End.ANSWERED && run.status() < 300));
    rows.put(
        "An error for an upload",
        (run, route) ->
            run.start() == Start.WITHOUT_UPLOAD && (run.status() == 0 || run.status() >= 400));
    rows.put(
        "The application's answer with",
        (run, route) ->
            run.author() == Author.APPLICATION && route.retryableStatuses.contains(run.status()));
    rows.put(
        "The application's 503",
        (run, route) ->
            answers(run, Author.APPLICATION) && run.status() == 503 && run.retryAfter());
    rows.put(
        "The application's 4xx",
        (run, route) ->
            answers(run, Author.APPLICATION)
                && run.status() / 100 == 4
                && run.key() != Key.Source.HEADER);
    rows.put(
        "Semel's own 423",
        (run, route) ->
            run.author() == Author.SEMEL
                && route.retryableStatuses.contains(run.status() == 503 ? 423 : run.status()));
    rows.put("A 5xx, with", (run, route) -> route.equals(RERUN) && run.status() >= 500);
    rows.put(
        "A 5xx that an exception handler",
        (run, route) -> run.end() == End.EXCEPTION_ANSWERED && run.status() >= 500);
    rows.put(
        "A denial by a check",
        (run, route) -> run.author() == Author.FRAMEWORK_MIDWAY && run.end() != End.THREW);
    rows.put(
        "An exception that escapes",
        (run, route) -> run.end() == End.THREW || run.end() == End.DENIED);
    rows.put("Semel's other refusals", (run, route) -> answers(run, Author.SEMEL));
    rows.put(
        "An error that the framework", (run, route) -> answers(run, Author.FRAMEWORK_AFTERWARDS));
    rows.put("Any answer", (run, route) -> true);
    return rows;
  }

  private static Map<String, String> manual() throws IOException {
    String page = Files.readString(Path.of("../docs/answers.md"));
    return page.substring(page.indexOf("| The run ends with"))
        .lines()
        .skip(2)
        .takeWhile(line -> line.startsWith("|"))
        .map(line -> line.split("\\|", -1))
        .collect(Collectors.toMap(cells -> cells[1].strip(), cells -> cells[2].strip()));
  }

  @Test
  void everyCombinationGetsWhatTheManualSays() throws IOException {
    Map<String, String> manual = manual();
    Map<String, BiPredicate<RunFacts, Route>> rows = rows();
    Map<String, Set<String>> found = new TreeMap<>();
    for (RunFacts run : everyCombination()) {
      for (Route route : List.of(PLAIN, RERUN, STRICT)) {
        String row =
            rows.keySet().stream()
                .filter(each -> rows.get(each).test(run, route))
                .findFirst()
                .orElseThrow();
        found
            .computeIfAbsent(row, unused -> new TreeSet<>())
            .add(WORDS.get(KeyFate.of(run, route)));
      }
      if (run.declaredUnknown()) {
        continue;
      }
      boolean undone =
          run.end() != End.ANSWERED
              || run.status() >= 500
              || run.author() != Author.APPLICATION
              || KeyFate.of(run, PLAIN) == FREE;
      found
          .computeIfAbsent(undone ? "On a transactional" : "Any answer", unused -> new TreeSet<>())
          .add(WORDS.get(KeyFate.of(run, TRANSACTIONAL)));
    }

    assertThat(found).hasSameSizeAs(manual);
    manual.forEach(
        (row, fate) ->
            assertThat(
                    found.keySet().stream()
                        .filter(row::startsWith)
                        .flatMap(start -> found.get(start).stream()))
                .as(row)
                .containsExactly(fate));
  }

  @Test
  void stepNeverLetsItsKeyBeFreedOrItsUnfinishedRunBeStored() {
    Route resuming = new Route(PathPattern.parse("/**"), resumingConfig());
    for (RunFacts plain : everyCombination()) {
      for (RunFacts.Steps steps : EnumSet.complementOf(EnumSet.of(RunFacts.Steps.NONE))) {
        var run =
            new RunFacts(
                plain.start(),
                plain.end(),
                plain.author(),
                plain.status(),
                plain.retryAfter(),
                plain.key(),
                plain.released(),
                plain.declaredUnknown(),
                steps);
        boolean unfinished =
            steps == RunFacts.Steps.STOPPED
                || (run.end() != End.ANSWERED && steps != RunFacts.Steps.FAILED_FOR_GOOD);
        KeyFate fate = KeyFate.of(run, resuming);
        if (KeyFate.of(run, PLAIN) == FREE || fate == FREE || (unfinished && fate != DOUBT)) {
          throw new AssertionError(run + " gets " + fate);
        }
      }
    }
  }

  private static Config resumingConfig() {
    Config config = new Config().child();
    config.set("unknown-outcome", "resume");
    return config;
  }

  @Test
  void frameworkNeverFreesKeyWhoseHandlerBegan() {
    assertThat(everyCombination())
        .filteredOn(run -> run.start() == Start.BEGAN && !run.released())
        .filteredOn(
            run ->
                run.author() == Author.FRAMEWORK_MIDWAY
                    || run.author() == Author.FRAMEWORK_AFTERWARDS)
        .isNotEmpty()
        .noneMatch(run -> KeyFate.of(run, PLAIN) == FREE);
  }
}
