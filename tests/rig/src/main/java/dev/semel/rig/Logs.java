package dev.semel.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;

/** Collects what is logged to standard error while it is open. */
public final class Logs implements AutoCloseable {
  private final ByteArrayOutputStream lines = new ByteArrayOutputStream();
  private final PrintStream before = System.err;

  public Logs() {
    System.setErr(new PrintStream(lines, true, UTF_8));
  }

  public String text() {
    return lines.toString(UTF_8);
  }

  @Override
  public void close() {
    System.setErr(before);
    before.print(text());
  }
}
