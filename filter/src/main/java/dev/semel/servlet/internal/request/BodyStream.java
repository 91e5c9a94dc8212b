package dev.semel.servlet.internal.request;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.http.body.Body;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The kept body as a servlet stream. All of it is there, so a non-blocking read never waits. */
final class BodyStream extends ServletInputStream {
  private final InputStream in;
  private final Supplier<Callbacks> callbacks;
  private long left;
  private boolean endSeen;
  private @Nullable ReadListener listener;

  BodyStream(Body body, Supplier<Callbacks> callbacks) {
    in = body.open();
    left = body.size();
    this.callbacks = callbacks;
  }

  @Override
  public int read() throws IOException {
    int next = in.read();
    advance(next < 0 ? -1 : 1);
    return next;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    int count = in.read(target, offset, length);
    advance(count);
    return count;
  }

  @Override
  public int available() {
    return (int) Math.min(left, Integer.MAX_VALUE);
  }

  @Override
  public boolean isFinished() {
    return left == 0;
  }

  /** Ready for the read that returns -1 and no further, which ends loops of either habit. */
  @Override
  public boolean isReady() {
    return listener == null || !endSeen;
  }

  @Override
  public void setReadListener(ReadListener added) {
    requireNonNull(added);
    Callbacks queue = callbacks.get();
    if (listener != null) {
      throw new IllegalStateException("A read listener has already been set");
    }
    listener = added;
    queue.add(isFinished() ? added::onAllDataRead : added::onDataAvailable, added::onError);
  }

  private void advance(int count) {
    endSeen = count < 0;
    left -= Math.max(count, 0);
    if (count > 0 && left == 0 && listener != null) {
      callbacks.get().add(listener::onAllDataRead, listener::onError);
    }
  }
}
