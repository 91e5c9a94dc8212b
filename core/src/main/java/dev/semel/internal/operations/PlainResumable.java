package dev.semel.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.semel.OperationRecords;
import dev.semel.Outcome;
import dev.semel.ResumableOperation;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.record.RunInput;
import dev.semel.internal.recovery.Resumer;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.Policy;
import dev.semel.internal.run.Run;
import dev.semel.internal.run.RunScope;
import dev.semel.internal.settings.SettingException;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletionException;

/** A resumable operation that is made of one function. */
final class PlainResumable<A, T> implements ResumableOperation<A, T> {
  /**
   * The statement that makes an operation goes on to give it its settings, which a run must have.
   */
  private static final Duration SET_UP_TIME = Duration.ofSeconds(1);

  private final BackgroundOperation<T> background;
  private final Latest<T> latest;

  /** What a node resumes runs with: the copy of the operation that was made last. */
  private static final class Latest<T> implements Resumer.Target {
    private final long readyAt = System.nanoTime() + SET_UP_TIME.toNanos();
    private final BackgroundOperation.Work<T> work;
    private volatile BackgroundOperation<T> copy;
    private volatile boolean called;

    Latest(BackgroundOperation<T> first, BackgroundOperation.Work<T> work) {
      this.work = work;
      copy = first;
    }

    @Override
    public boolean isReady() {
      return called || System.nanoTime() - readyAt >= 0;
    }

    @Override
    public Policy policy() {
      return copy.operation().policy();
    }

    @Override
    public void resume(Call call, Run run, RunInput input) throws Exception {
      copy.resume(call, run, input, work);
    }
  }

  private PlainResumable(BackgroundOperation<T> background, Latest<T> latest) {
    this.background = background;
    this.latest = latest;
  }

  @SuppressWarnings({
    "unchecked",
    "NullAway"
  }) // The argument was read as A, and may be null if the caller's was.
  static <A, T> ResumableOperation<A, T> of(
      GuardedOperation<T> plain, Type argumentType, Work<A, T> work) {
    requireNonNull(work);
    GuardedOperation<T> operation =
        plain
            .with("transactional", "false")
            .with("store-down", "reject")
            .with("unknown-outcome", "resume");
    var background = new BackgroundOperation<>(operation, List.of(argumentType));
    var latest =
        new Latest<>(background, (arguments, attempt) -> work.run((A) arguments.get(0), attempt));
    Engine engine = plain.shared().engine();
    if (engine != null && !engine.resumer().register(plain.name(), latest)) {
      throw new SettingException(
          "There is a resumable operation '"
              + plain.name()
              + "' already. Make each one once, and keep it.");
    }
    return new PlainResumable<>(background, latest);
  }

  @Override
  public ResumableOperation<A, T> with(String setting, String value) {
    GuardedOperation<T> changed = background.operation().with(setting, value);
    if (changed.policy().resume() == null) {
      throw new SettingException("'unknown-outcome' of a resumable operation is always 'resume'");
    }
    return as(changed);
  }

  @Override
  public ResumableOperation<A, T> failingOn(Class<? extends Exception> type) {
    return as(background.operation().failingOn(type));
  }

  @Override
  public Outcome<T> run(String key, A argument) {
    latest.called = true;
    try {
      return background.run(
          key, argument, Collections.singletonList(argument), RunScope.current(), latest.work);
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new CompletionException(e);
    }
  }

  @Override
  public OperationRecords<T> records() {
    return background.operation().records();
  }

  private ResumableOperation<A, T> as(GuardedOperation<T> changed) {
    changed.checkSettings();
    latest.copy = background.as(changed);
    return new PlainResumable<>(latest.copy, latest);
  }
}
