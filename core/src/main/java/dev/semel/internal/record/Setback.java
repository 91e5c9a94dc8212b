package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import dev.semel.internal.LogText;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Why the last try of a resumable run did not finish it.
 *
 * @param step the one that it is about; empty if there is none
 * @param exception the class of what the try threw; empty if it threw nothing
 */
public record Setback(Reason reason, String step, String exception, Instant at) {
  /**
   * The order is part of the stored format. Each but the first makes the run wait for an operator.
   */
  public enum Reason {
    FAILED(""),
    NOT_RETRACED(
        "its code has not come to the step %s, which an earlier try took. If a deploy has changed"
            + " the steps, declare that with added, renamed or removed, and resume the run"),
    EXCEPTION_LOST(
        "%s threw an exception in an earlier try that cannot be made again as it was, so this try"
            + " might take another way"),
    BLOCKS_UNDO("it was refused, and cannot be undone until it is known what the step %s did"),
    UNDO_MISSING("it is being undone, and its code no longer registers the undo %s"),
    UNDONE("it has been undone, and its handler did not answer with the refusal");

    private final String words;

    Reason(String words) {
      this.words = words;
    }
  }

  /** Null if the run goes on by itself. */
  public @Nullable String whyItWaits() {
    return reason == Reason.FAILED ? null : reason.words.replace("%s", LogText.quoted(step));
  }

  void writeTo(ByteWriter out) {
    out.oneOf(reason).text(step).text(exception).number(at.toEpochMilli());
  }

  static Setback readFrom(ByteReader in) {
    return new Setback(
        in.oneOf(Reason.values()), in.text(), in.text(), Instant.ofEpochMilli(in.number()));
  }
}
