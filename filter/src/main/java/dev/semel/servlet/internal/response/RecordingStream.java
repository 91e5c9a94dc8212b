package dev.semel.servlet.internal.response;

import static java.util.Objects.requireNonNull;

import dev.semel.servlet.internal.request.Callbacks;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The handler's output stream. The recording takes every write, so it is always ready. */
final class RecordingStream extends ServletOutputStream {
  private final Recording recording;
  private final Supplier<Callbacks> callbacks;
  private final @Nullable Supplier<String> printCharset;
  private boolean hasListener;

  /** {@code printCharset} is null where the container prints text as the servlet API does. */
  RecordingStream(
      Recording recording, Supplier<Callbacks> callbacks, @Nullable Supplier<String> printCharset) {
    this.recording = recording;
    this.callbacks = callbacks;
    this.printCharset = printCharset;
  }

  @Override
  public void write(int value) throws IOException {
    recording.write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    recording.write(bytes, offset, length);
  }

  @Override
  public void print(@Nullable String text) throws IOException {
    if (printCharset == null) {
      super.print(text);
    } else {
      write(String.valueOf(text).getBytes(printCharset.get()));
    }
  }

  @Override
  public void flush() throws IOException {
    recording.flush();
  }

  @Override
  public void close() {
    recording.close();
  }

  @Override
  public boolean isReady() {
    return true;
  }

  @Override
  public void setWriteListener(WriteListener listener) {
    requireNonNull(listener);
    Callbacks queue = callbacks.get();
    if (hasListener) {
      throw new IllegalStateException("A write listener has already been set");
    }
    hasListener = true;
    queue.add(listener::onWritePossible, listener::onError);
  }
}
