package dev.semel.servlet.internal.response;

import jakarta.servlet.ServletOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;

/** The container's stream or writer, whichever the handler asked for, as a place for bytes. */
interface BodySink {
  void write(byte[] bytes, int offset, int length) throws IOException;

  void close() throws IOException;

  /** Finds a failure that a writer keeps to itself. It may flush. */
  default void checkError() throws IOException {}

  static BodySink of(ServletOutputStream stream) {
    return new BodySink() {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        stream.write(bytes, offset, length);
      }

      @Override
      public void close() throws IOException {
        stream.close();
      }
    };
  }

  /** Turns the bytes back into the text that they were made from, for the writer to encode. */
  static BodySink of(PrintWriter writer, Charset charset) {
    CharsetDecoder decoder =
        charset
            .newDecoder()
            .onMalformedInput(CodingErrorAction.REPLACE)
            .onUnmappableCharacter(CodingErrorAction.REPLACE);
    ByteBuffer undecoded = ByteBuffer.allocate(2048);
    CharBuffer text = CharBuffer.allocate(4096);
    return new BodySink() {
      @Override
      public void write(byte[] bytes, int offset, int length) {
        for (int done = 0, count; done < length; done += count) {
          count = Math.min(length - done, undecoded.remaining());
          decoder.decode(undecoded.put(bytes, offset + done, count).flip(), text.clear(), false);
          undecoded.compact();
          writer.write(text.array(), 0, text.position());
        }
      }

      @Override
      public void close() {
        writer.close();
      }

      @Override
      public void checkError() throws IOException {
        if (writer.checkError()) {
          throw new IOException("The client has closed the connection");
        }
      }
    };
  }
}
