package dev.semel.it.chaos;

import static dev.semel.Decision.REPLAY;
import static dev.semel.Decision.RUN;
import static dev.semel.Decision.STORE_UNAVAILABLE;
import static dev.semel.rig.Wait.until;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Attempt;
import dev.semel.Decision;
import dev.semel.internal.Threads;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Result;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.Inquiry;
import dev.semel.internal.run.Policy;
import dev.semel.internal.run.Report;
import dev.semel.internal.run.Run;
import dev.semel.internal.run.Sender;
import dev.semel.internal.run.Verdict;
import dev.semel.internal.settings.Config;
import dev.semel.memory.MemoryStore;
import dev.semel.rig.Io;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** One thread makes every call. If any of them blocked it, the others could not be served. */
class NonBlockingEngineTest {
  private static final Result RESULT = new Result(new byte[] {1}, () -> new byte[0]);

  private final ScheduledExecutorService loop = Threads.scheduler("loop", 1);
  private final Set<String> threads = ConcurrentHashMap.newKeySet();
  private final Store memory = MemoryStore.create();
  private final SlowStore store = new SlowStore(memory, 16, Duration.ofMillis(1));
  private final Engine engine = new Engine(config("shutdown-wait", "0s"), store, null);
  private final Scheduler scheduler = Scheduler.on(loop);

  @AfterEach
  void close() {
    engine.close();
    store.close();
    memory.close();
    loop.shutdownNow();
  }

  /** There are more of them than may hold a thread. */
  @Test
  void duplicatesWaitForRunThatEndsOnTheSameThread() {
    Call call = call("key", "wait", "25s");
    Run run = runOf(inLoop(() -> engine.begin(scheduler, call, null)));
    List<CompletableFuture<Verdict>> waiting =
        IntStream.range(0, 150)
            .mapToObj(i -> inLoop(() -> engine.begin(scheduler, call, null)))
            .toList();
    until(() -> store.calls("replay") > 600);

    assertThat(waiting).noneMatch(CompletableFuture::isDone);
    await(inLoop(() -> run.end(Report.of(Report.End.RETURNED), () -> RESULT)));
    assertThat(waiting).allMatch(duplicate -> await(duplicate).decision() == REPLAY);
    assertThat(threads).containsExactly("loop");
  }

  @Test
  void burstIsQueuedAndEachKeyRunsOnce() {
    List<CompletableFuture<Decision>> answers =
        IntStream.range(0, 600).mapToObj(i -> inLoop(() -> pay("key-" + i / 2))).toList();

    assertThat(answers.stream().map(NonBlockingEngineTest::await))
        .containsOnly(RUN, REPLAY)
        .filteredOn(RUN::equals)
        .hasSize(300);
    assertThat(threads).containsExactly("loop");
  }

  @Test
  void silentStoreTimesOutAndItsClaimsAreTakenBack() {
    store.isUnanswered = (operation, id) -> operation.equals("claim");
    List<CompletableFuture<Decision>> answers =
        IntStream.range(0, 100).mapToObj(i -> inLoop(() -> pay("key-" + i))).toList();

    assertThat(answers).allMatch(answer -> await(answer) == STORE_UNAVAILABLE);
    store.isUnanswered = (operation, id) -> false;
    assertThat(IntStream.range(0, 100)).allMatch(i -> await(inLoop(() -> pay("key-" + i))) == RUN);
  }

  @Test
  void reconcilerIsAskedInTheLoopAndMayAnswerLater() {
    Call call = call("key", "wait", "0s");
    Run lost = runOf(inLoop(() -> engine.begin(scheduler, call, null)));
    await(inLoop(() -> lost.abandon()));
    var askedOn = new CompletableFuture<String>();
    var answer = new CompletableFuture<Inquiry.Answer>();
    var later =
        new Inquiry() {
          @Override
          public Answer ask(Attempt attempt) {
            throw new AssertionError("This would block the loop");
          }

          @Override
          public CompletionStage<Answer> start(Attempt attempt) {
            askedOn.complete(Thread.currentThread().getName());
            return answer;
          }
        };
    CompletableFuture<Verdict> retry = inLoop(() -> engine.begin(scheduler, call, later));

    assertThat(await(askedOn)).isEqualTo("loop");
    assertThat(await(inLoop(() -> pay("other")))).isEqualTo(RUN);
    answer.complete(new Inquiry.Done(RESULT));
    assertThat(await(retry).decision()).isEqualTo(REPLAY);
    assertThat(threads).containsExactly("loop");
  }

  @Test
  void releasedKeyRunsAgainAndTransactionalCallIsRefused() {
    Run run = runOf(inLoop(() -> engine.begin(scheduler, call("key", "wait", "0s"), null)));
    run.attempt().release();
    await(inLoop(run::abandon));

    assertThat(await(inLoop(() -> pay("key")))).isEqualTo(RUN);
    assertThatThrownBy(
            () ->
                await(
                    inLoop(
                        () -> engine.begin(scheduler, call("k", "transactional", "true"), null))))
        .hasMessageContaining("event loop");
  }

  private CompletionStage<Decision> pay(String key) {
    return engine
        .begin(scheduler, call(key, "wait", "20s"), null)
        .thenCompose(
            verdict ->
                verdict instanceof Verdict.Proceed proceed
                    ? proceed
                        .run()
                        .end(Report.of(Report.End.RETURNED), () -> RESULT)
                        .thenApply(done -> RUN)
                    : completedFuture(verdict.decision()));
  }

  /** Makes a call in the loop, and notes on which thread it ends. */
  private <T> CompletableFuture<T> inLoop(Supplier<CompletionStage<T>> call) {
    var ended = new CompletableFuture<T>();
    loop.execute(
        () ->
            call.get()
                .handle(
                    (value, failure) -> {
                      threads.add(Thread.currentThread().getName());
                      return failure == null
                          ? ended.complete(value)
                          : ended.completeExceptionally(failure);
                    }));
    return ended;
  }

  private static Run runOf(CompletableFuture<Verdict> verdict) {
    return ((Verdict.Proceed) await(verdict)).run();
  }

  private static <T> T await(CompletableFuture<T> stage) {
    return Io.get(() -> stage.get(30, SECONDS));
  }

  private static Call call(String key, String setting, String value) {
    return new Call(
        Payer.id(key),
        key,
        Fingerprint.ANY,
        "pay",
        Policy.of(config(setting, value)),
        Sender.TRUSTED);
  }

  private static Config config(String setting, String value) {
    var config = new Config();
    config.set(setting, value);
    return config;
  }
}
