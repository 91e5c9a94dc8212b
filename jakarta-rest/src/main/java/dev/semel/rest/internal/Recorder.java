package dev.semel.rest.internal;

import dev.semel.internal.http.Route;
import dev.semel.internal.http.StoredResponse;
import dev.semel.internal.http.body.ResponseBudget;
import dev.semel.internal.http.body.ResponseBuffer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Holds a response's body until the store has it. One of the {@code streamed-types}, or one that is
 * too large to hold, goes to the client as it is written. A client that has hung up does not stop
 * the writer, until {@code max-run} is over.
 */
public final class Recorder extends OutputStream {
  private final ResponseBuffer held = new ResponseBuffer(ResponseBudget.OF_THIS_JVM);
  private final GuardedRun run;
  private final Route route;
  private final Client client;
  private @Nullable OutputStream out;
  private @Nullable Boolean streams;
  private @Nullable IOException hangUp;
  private long size;
  private boolean sending;
  private boolean whole = true;
  private boolean finished;

  /** The runtime's side of a response. */
  public interface Client {
    int status();

    /** The response's headers, under names in any letter case. */
    Map<String, List<String>> head();

    /** Sends the status and headers. The length is -1 if it is not known. */
    OutputStream open(long length) throws IOException;

    /** Sends another response, in place of one that has not been opened. */
    void replace(StoredResponse response) throws IOException;
  }

  Recorder(GuardedRun run, Route route, Client client) {
    this.run = run;
    this.route = route;
    this.client = client;
  }

  @Override
  public void write(int one) throws IOException {
    write(new byte[] {(byte) one}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
    if (finished) {
      throw new IOException("The response has ended");
    }
    if (whole && !hold(bytes, offset, length)) {
      whole = false;
      held.sendRest(this::send);
      held.clear();
    }
    if (!whole) {
      send(bytes, offset, length);
    } else if (streams()) {
      held.sendRest(this::send);
    }
    if (hangUp != null && run.isOverdue()) {
      throw hangUp;
    }
  }

  @Override
  public synchronized void flush() {
    if (!finished && (sending || streams())) {
      held.sendRest(this::send);
      toClient(OutputStream::flush, -1);
    }
  }

  /** Ends the run on this response, and then lets the rest of it go. */
  public synchronized void finish() throws IOException {
    if (!finished) {
      leave(
          run.answered(client.status(), client.head(), whole ? held.bytes() : new byte[0], whole));
    }
  }

  /** Ends the run on a body whose writer has failed. The client gets what was written. */
  public synchronized void fail(Throwable thrown) throws IOException {
    if (!finished) {
      leave(run.escaped(thrown));
    }
  }

  /** Forgets the response, so that another can take its place. False if some of it has left. */
  public synchronized boolean discard() {
    finished = true;
    held.clear();
    return !sending;
  }

  /** Whether nothing has been written here. */
  public synchronized boolean isUntouched() {
    return size == 0 && !sending;
  }

  private void leave(Optional<StoredResponse> replacement) throws IOException {
    finished = true;
    try {
      if (replacement.isPresent() && !sending) {
        client.replace(replacement.get());
        return;
      }
      if (!sending) {
        toClient(opened -> {}, held.bytes().length);
      }
      held.sendRest(this::send);
      toClient(OutputStream::close, -1);
    } finally {
      held.clear();
    }
  }

  private boolean hold(byte[] bytes, int offset, int length) {
    size += length;
    ResponseBudget.Need need =
        streams() ? ResponseBudget.Need.STREAM : ResponseBudget.Need.ORDINARY;
    if (size > route.maxResponse || !held.reserve(length, route.maxResponse, -1, need)) {
      return false;
    }
    held.put(bytes, offset, length);
    return true;
  }

  private boolean streams() {
    if (streams == null) {
      streams = route.streams(Heads.contentType(client.head()));
    }
    return streams;
  }

  private void send(byte[] bytes, int offset, int length) {
    if (length > 0) {
      toClient(opened -> opened.write(bytes, offset, length), -1);
    }
  }

  private void toClient(Output action, long length) {
    if (hangUp != null) {
      return;
    }
    sending = true;
    try {
      if (out == null) {
        out = client.open(length);
      }
      action.applyTo(out);
    } catch (IOException e) {
      hangUp = e;
    }
  }

  private interface Output {
    void applyTo(OutputStream client) throws IOException;
  }
}
