package dev.semel.servlet.internal.response;

import dev.semel.internal.http.StoredResponse;
import dev.semel.internal.record.Loss;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The way out for a leased run: the response is taken, the key is settled, and then the response is
 * sent. Any thread may ask for it, and only the first one does it.
 */
public final class ResponseExit {
  private final RecordingResponse response;
  private final Recording recording;
  private final @Nullable Settler settler;

  /** Settles the key. Only the first call counts. */
  public interface Settler {
    Optional<Replacement> answered(StoredResponse response, boolean whole, boolean dispatched);

    void failed(Loss loss);
  }

  /** Writes an answer in place of the handler's, on the container's response. */
  public interface Replacement {
    /** False if it is too late, as the handler's has begun to reach the client. */
    boolean isPossible();

    void write();
  }

  /** With no settler the request has no key, and its response is not held at all. */
  public ResponseExit(RecordingResponse response, @Nullable Settler settler) {
    this.response = response;
    this.settler = settler;
    recording = response.recording;
    if (settler == null) {
      recording.send(false);
    }
  }

  /**
   * Settles the key on the handler's response, and sends that.
   *
   * @param dispatched whether the request has been through an async dispatch
   */
  public void finish(boolean dispatched) {
    if (recording.take()) {
      Optional<Replacement> other = settle(dispatched);
      if (other.isEmpty() || !replace(other.get())) {
        recording.send(false);
      }
    }
  }

  /** Drops what the handler has written, and answers in its place. False if it is too late. */
  public boolean replace(Replacement other) {
    if (!other.isPossible()) {
      return false;
    }
    recording.discard();
    other.write();
    return true;
  }

  /** The same when the container has ended the response already, so that nothing can be sent. */
  public void finishUnsent(boolean dispatched) {
    if (recording.take()) {
      var unused = settle(dispatched);
    }
    recording.discard();
  }

  /** Ends a run that has no response, and leaves the answer to the container's error handling. */
  public void fail(Loss loss) {
    // First, and outside the recording's lock: a write to a slow client may be holding that.
    if (settler != null) {
      settler.failed(loss);
    }
    recording.send(true);
  }

  /** The same when the container has ended the response already. */
  public void failUnsent(Loss loss) {
    try {
      if (recording.take() && settler != null) {
        settler.failed(loss);
      }
    } finally {
      recording.discard();
    }
  }

  /** Whether the key is settled, so that ending the request needs no call to the store. */
  public boolean isOver() {
    return recording.isSent();
  }

  public RecordingResponse response() {
    return response;
  }

  public Recording recording() {
    return recording;
  }

  private Optional<Replacement> settle(boolean dispatched) {
    if (settler == null) {
      return Optional.empty();
    }
    try {
      return settler.answered(response.snapshot(), recording.isWhole(), dispatched);
    } catch (RuntimeException | Error e) {
      recording.putBack();
      // Otherwise the run's lease would be renewed until max-run.
      settler.failed(Loss.EXCEPTION);
      throw e;
    }
  }
}
