package dev.semel.servlet.internal.response;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.http.Ending;
import dev.semel.internal.http.body.ResponseBuffer;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Writes to the container's response. It notes a client that has hung up, and then takes no more.
 */
final class ClientOutput implements ResponseBuffer.Sink {
  private final HttpServletResponse response;
  private @Nullable BodySink sink;
  private volatile @Nullable IOException failure;

  private interface Action {
    void run() throws IOException;
  }

  ClientOutput(HttpServletResponse response) {
    this.response = response;
  }

  void use(BodySink chosen) {
    sink = chosen;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    if (length > 0) {
      attempt(() -> requireNonNull(sink).write(bytes, offset, length));
    }
  }

  void flush() {
    attempt(response::flushBuffer);
    BodySink chosen = sink;
    if (chosen != null) {
      attempt(chosen::checkError);
    }
  }

  void close() {
    if (sink != null) {
      attempt(sink::close);
    }
  }

  void end(Ending ending) {
    attempt(() -> Replayer.end(ending, response.getStatus(), response));
  }

  void fail(IOException cause) {
    failure = cause;
  }

  @Nullable IOException failure() {
    return failure;
  }

  private void attempt(Action action) {
    if (failure == null) {
      try {
        action.run();
      } catch (IOException e) {
        failure = e;
      }
    }
  }
}
