package dev.semel.internal.run;

import static java.util.Objects.requireNonNullElse;

import dev.semel.Attempt;
import dev.semel.Decision;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Signs;
import dev.semel.store.RecordId;
import org.jspecify.annotations.Nullable;

/** The engine's answer to a call. */
public sealed interface Verdict {
  Decision decision();

  /** Of the record that has decided. That is the call's own, unless it has led to another. */
  default String referenceOf(Call call) {
    return call.id().reference();
  }

  /** For a call that may have this result. */
  static Verdict of(Entry.Finished result) {
    return result.whole() ? new Replay(result.bytes()) : new NotStored(result.bytes());
  }

  /** Run the handler, and then end the run. */
  record Proceed(Run run) implements Verdict {
    @Override
    public Decision decision() {
      return Decision.RUN;
    }

    @Override
    public String referenceOf(Call call) {
      return run.attempt().reference();
    }
  }

  /** Run the handler, and record nothing. */
  record Unguarded(Attempt attempt) implements Verdict {
    @Override
    public Decision decision() {
      return Decision.UNGUARDED;
    }
  }

  /** Return what the first run stored. */
  record Replay(byte[] result) implements Verdict {
    @Override
    public Decision decision() {
      return Decision.REPLAY;
    }
  }

  /** The first run finished, and only a summary of its result was kept. */
  record NotStored(byte[] summary) implements Verdict {
    @Override
    public Decision decision() {
      return Decision.RESPONSE_NOT_STORED;
    }
  }

  /**
   * Do not run the handler.
   *
   * @param difference why a duplicate is not known to come from the first request's sender
   */
  record Refuse(Decision decision, @Nullable RecordId by, Signs.@Nullable Kind difference)
      implements Verdict {
    public Refuse(Decision decision, @Nullable RecordId by) {
      this(decision, by, null);
    }

    public Refuse(Decision decision) {
      this(decision, null);
    }

    @Override
    public String referenceOf(Call call) {
      return requireNonNullElse(by, call.id()).reference();
    }
  }
}
