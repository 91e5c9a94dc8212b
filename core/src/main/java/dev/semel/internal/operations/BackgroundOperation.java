package dev.semel.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.semel.Attempt;
import dev.semel.Outcome;
import dev.semel.ResumeContext;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.RunInput;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.MisuseException;
import dev.semel.internal.run.Run;
import dev.semel.internal.run.RunProgress;
import java.lang.reflect.Type;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An operation whose arguments and context are stored with its claim, so that any node can resume
 * it. Every try gets the stored copy of the first call's, whoever resumes it.
 */
public final class BackgroundOperation<T> {
  private final GuardedOperation<T> operation;
  private final StoredArguments arguments;
  private final @Nullable ResumeContext context;

  /** The work, given the arguments to use. */
  public interface Work<T> {
    @Nullable T run(List<@Nullable Object> arguments, Attempt attempt) throws Exception;
  }

  /** Throws {@link SettingException} for an argument type that cannot be stored. */
  public BackgroundOperation(GuardedOperation<T> operation, List<Type> argumentTypes) {
    this(
        operation,
        new StoredArguments(operation.name(), operation.shared().mappers(), argumentTypes));
  }

  private BackgroundOperation(GuardedOperation<T> operation, StoredArguments arguments) {
    this.operation = operation;
    this.arguments = arguments;
    context = operation.shared().resumeContext();
  }

  public GuardedOperation<T> operation() {
    return operation;
  }

  BackgroundOperation<T> as(GuardedOperation<T> changed) {
    return new BackgroundOperation<>(changed, arguments);
  }

  /** Runs or resumes the work on this thread. */
  public Outcome<T> run(
      String key,
      Object payload,
      List<@Nullable Object> given,
      @Nullable RunProgress caller,
      Work<T> work)
      throws Exception {
    if (operation.shared().engine() == null) {
      return operation.run(
          key, Fingerprint.ANY, null, caller, (attempt, run) -> work.run(copiesOf(given), attempt));
    }
    RunInput input = inputOf(key, given);
    Deque<AutoCloseable> restored = new ArrayDeque<>(1);
    try (AutoCloseable afterRun = closing(restored)) {
      return operation.run(
          key,
          operation.fingerprintOf(payload),
          input,
          caller,
          (attempt, run) -> {
            RunInput first = requireNonNull(run).storedInput();
            return first == null
                ? work.run(argumentsOf(input), attempt)
                : runAgain(first, attempt, work, restored);
          });
    }
  }

  /** Resumes a run that this node has taken over by itself. */
  public void resume(Call call, Run run, RunInput input, Work<T> work) throws Exception {
    Deque<AutoCloseable> restored = new ArrayDeque<>(1);
    try (AutoCloseable afterRun = closing(restored)) {
      var unused =
          operation.perform(
              operation.callOf(call, null),
              run,
              (attempt, same) -> runAgain(input, attempt, work, restored));
    }
  }

  /** Throws {@link IllegalArgumentException} if the arguments cannot be stored. */
  public RunInput inputOf(String key, List<@Nullable Object> given) {
    Map<String, String> captured =
        new LinkedHashMap<>(context == null ? Map.of() : context.capture());
    captured.values().removeIf(Objects::isNull);
    return new RunInput(
        key,
        captured,
        arguments.encode(given, requireNonNull(operation.policy().resume()).maxResult()));
  }

  /** The arguments as they would be stored and read back. Throws like {@link #inputOf}. */
  public List<@Nullable Object> copiesOf(List<@Nullable Object> given) {
    return arguments.decode(
        arguments.encode(given, requireNonNull(operation.policy().resume()).maxResult()));
  }

  public List<@Nullable Object> argumentsOf(RunInput input) {
    return arguments.decode(input.arguments());
  }

  /** Gives this thread the context of a run's first call, until the result is closed. */
  public AutoCloseable restore(RunInput input) {
    if (context == null && !input.context().isEmpty()) {
      throw new MisuseException(
          "This run of '"
              + operation.name()
              + "' has a context, and this node has no ResumeContext to restore it with.");
    }
    return context == null
        ? () -> {}
        : context.restore(Collections.unmodifiableMap(input.context()));
  }

  /** The context stays until the run has ended, since its undos need it too. */
  private @Nullable T runAgain(
      RunInput input, Attempt attempt, Work<T> work, Deque<AutoCloseable> restored)
      throws Exception {
    restored.add(restore(input));
    return work.run(argumentsOf(input), attempt);
  }

  private static AutoCloseable closing(Deque<AutoCloseable> restored) {
    return () -> {
      if (!restored.isEmpty()) {
        restored.remove().close();
      }
    };
  }
}
