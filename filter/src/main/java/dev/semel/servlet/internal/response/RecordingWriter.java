package dev.semel.servlet.internal.response;

import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.Charset;

/**
 * The handler's writer. It encodes each write at once, so nothing is lost if it is never flushed.
 */
final class RecordingWriter extends Writer {
  private final Recording recording;
  private final Writer encoder;

  static PrintWriter printing(Recording recording, Charset charset, String lineEnd) {
    return new PrintWriter(new RecordingWriter(recording, charset)) {
      @Override
      public void println() {
        write(lineEnd);
      }
    };
  }

  private RecordingWriter(Recording recording, Charset charset) {
    this.recording = recording;
    var encoded =
        new OutputStream() {
          @Override
          public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
          }

          /** An encoder cannot go on after an exception, so a failure waits for the next flush. */
          @Override
          public void write(byte[] bytes, int offset, int length) {
            recording.append(bytes, offset, length);
          }
        };
    encoder = new OutputStreamWriter(encoded, charset);
  }

  @Override
  public void write(char[] text, int offset, int length) throws IOException {
    encoder.write(text, offset, length);
    encoder.flush();
  }

  @Override
  public void flush() throws IOException {
    recording.flush();
  }

  @Override
  public void close() throws IOException {
    encoder.close();
    recording.close();
  }
}
