package dev.semel.internal.run;

import dev.semel.Attempt;
import dev.semel.Decision;

/** The engine's answer to a call. */
public sealed interface Verdict {
  Decision decision();

  /** Run the handler, and then end the run. */
  record Proceed(Run run) implements Verdict {
    @Override
    public Decision decision() {
      return Decision.RUN;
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

  /** Do not run the handler. */
  record Refuse(Decision decision) implements Verdict {}
}
