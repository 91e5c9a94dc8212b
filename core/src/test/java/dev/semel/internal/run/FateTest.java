package dev.semel.internal.run;

import static dev.semel.internal.run.Fate.DOUBT;
import static dev.semel.internal.run.Fate.FREE;
import static dev.semel.internal.run.Fate.ROLL_BACK;
import static dev.semel.internal.run.Fate.STORE;
import static dev.semel.internal.run.Fate.STORE_IN_DOUBT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.run.Policy.KeySource;
import dev.semel.internal.run.Report.End;
import dev.semel.internal.run.Report.Word;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Holds every combination of facts to the manual's table, and to the notes below that. */
class FateTest {
  private static final Map<String, Fate> WORDS =
      Map.of(
          "Stored",
          STORE,
          "Stored, and unsettled",
          STORE_IN_DOUBT,
          "Freed",
          FREE,
          "Unsettled",
          DOUBT);

  /** The manual's rows by their first words, with the runs that each speaks of. */
  private static final Map<String, BiPredicate<Report, Policy>> MEANINGS =
      Map.of(
          "`Attempt.declareUnknown()`",
          (run, route) -> run.word() == Word.UNKNOWN || run.end() == End.CUT_OFF,
          "`Attempt.release()`",
          (run, route) -> run.word() == Word.RELEASED,
          "A refusal or an error before",
          (run, route) -> !run.began() && (run.end() != End.RETURNED || run.status() >= 300),
          "A returned status",
          (run, route) ->
              run.began() && run.end() == End.RETURNED && route.retryable().has(run.status()),
          "The handler's exception",
          (run, route) ->
              (run.end() == End.THREW || run.end() == End.ESCAPED)
                  && route.retryable().classes().contains(run.status() / 100),
          "The handler's 4xx",
          (run, route) ->
              (run.end() == End.RETURNED || run.end() == End.THREW)
                  && run.status() / 100 == 4
                  && route.key() == KeySource.FIELDS,
          "An exception that nothing",
          (run, route) -> run.end() == End.ESCAPED || run.end() == End.UNDONE,
          "A 5xx",
          (run, route) -> run.status() >= 500 || route.retryable().has(run.status()),
          "Any other answer",
          (run, route) -> true);

  private static final List<Report> REPORTS = everyReport();

  private record Row(String text, BiPredicate<Report, Policy> applies, Fate fate) {}

  private final List<Row> manual = new ArrayList<>();

  FateTest() throws IOException {
    String page = Files.readString(Path.of("../docs/answers.md"));
    page.substring(page.indexOf("| The run ends with"))
        .lines()
        .skip(2)
        .takeWhile(line -> line.startsWith("|"))
        .map(line -> line.split("\\|", -1))
        .forEach(cells -> manual.add(row(cells[1].strip(), cells[2].strip())));
  }

  private static Row row(String text, String fate) {
    String start = MEANINGS.keySet().stream().filter(text::startsWith).findFirst().orElseThrow();
    return new Row(text, MEANINGS.get(start), WORDS.get(fate));
  }

  private static List<Report> everyReport() {
    List<Report> all = new ArrayList<>();
    int[] statuses =
        IntStream.concat(IntStream.of(Report.NO_STATUS), IntStream.range(200, 600)).toArray();
    for (End end : End.values()) {
      for (Word word : Word.values()) {
        for (int status : statuses) {
          all.add(new Report(end, true, status, null, word));
          all.add(new Report(end, false, status, null, word));
        }
      }
    }
    return all;
  }

  private static void forEveryRun(String setting, BiConsumer<Report, Policy> check) {
    for (KeySource key : KeySource.values()) {
      for (String list : List.of("401,403,417,421,423,425,428,429", "", "503", "4xx", "4xx,5xx")) {
        Policy route = Policies.of(key, setting, "retryable-statuses=" + list);
        REPORTS.forEach(run -> check.accept(run, route));
      }
    }
  }

  private Row rowOf(Report run, Policy route) {
    return manual.stream().filter(row -> row.applies().test(run, route)).findFirst().orElseThrow();
  }

  private static void expect(Report run, Progress steps, Policy route, Set<Fate> allowed) {
    Fate fate = Fate.of(run, steps, route);
    if (!allowed.contains(fate)) {
      throw new AssertionError(
          "%s after steps %s on %s gets %s, not %s".formatted(run, steps, route, fate, allowed));
    }
  }

  @Test
  void everyRunGetsWhatTheFirstRowThatAppliesSays() {
    Set<String> used = new HashSet<>();
    forEveryRun(
        "unknown-outcome=hold",
        (run, route) -> {
          Row row = rowOf(run, route);
          used.add(row.text());
          expect(run, Progress.NONE, route, Set.of(row.fate()));
        });

    assertThat(used).hasSameSizeAs(manual).hasSize(MEANINGS.size());
  }

  @Test
  void answerInDoubtIsNotStoredWhereRetriesGoOn() {
    for (String setting : List.of("unknown-outcome=rerun", "unknown-outcome=resume")) {
      forEveryRun(
          setting,
          (run, route) -> {
            Fate usual = rowOf(run, route).fate();
            expect(run, Progress.NONE, route, Set.of(usual == STORE_IN_DOUBT ? DOUBT : usual));
          });
    }
  }

  @Test
  void transactionCommitsOnlyWhatWasReturnedAndWouldBeStored() {
    forEveryRun(
        "transactional=true",
        (run, route) -> {
          // A transactional run leaves no doubt to declare.
          if (run.word() != Word.UNKNOWN) {
            boolean commits = run.end() == End.RETURNED && rowOf(run, route).fate() == STORE;
            expect(run, Progress.NONE, route, Set.of(commits ? STORE : ROLL_BACK));
          }
        });
  }

  @Test
  void stepNeverLetsItsKeyBeFreedOrItsUnfinishedRunBeStored() {
    Set<Fate> kept = EnumSet.of(STORE, STORE_IN_DOUBT, DOUBT);
    Set<Progress> begun = EnumSet.complementOf(EnumSet.of(Progress.NONE));
    for (String setting : List.of("unknown-outcome=hold", "unknown-outcome=resume")) {
      forEveryRun(
          setting,
          (run, route) -> {
            boolean failed = run.end() != End.RETURNED;
            for (Progress steps : begun) {
              boolean unfinished =
                  steps == Progress.STOPPED
                      || (steps == Progress.UNFINISHED && (failed || run.status() >= 400))
                      || (route.resumes() && failed && steps != Progress.FAILED_FOR_GOOD);
              expect(run, steps, route, unfinished ? Set.of(DOUBT) : kept);
            }
          });
    }
  }

  @Test
  void serverErrorIsNeverSettledWithoutBeingListed() {
    Set<Fate> unsettled = EnumSet.complementOf(EnumSet.of(STORE));
    forEveryRun(
        "unknown-outcome=hold",
        (run, route) -> {
          if (run.status() >= 500) {
            EnumSet.allOf(Progress.class).forEach(steps -> expect(run, steps, route, unsettled));
          }
        });
  }
}
