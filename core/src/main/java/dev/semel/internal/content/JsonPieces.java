package dev.semel.internal.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.ByteWriter;
import java.util.HexFormat;

/**
 * Pieces of JSON in their one spelling. Most stand so in the input, and are copied only once their
 * place is known. The others are in the output. A piece is a number, which holds its start and
 * length and is negative for the output, since a million objects would keep the collector busy.
 */
record JsonPieces(byte[] in, ByteWriter out) {
  static long ofInput(int start, int end) {
    return (long) start << 32 | (end - start);
  }

  /** What has been written from that position on. */
  long written(int start) {
    return Long.MIN_VALUE | ofInput(start, out.size());
  }

  byte[] arrayOf(long piece) {
    return piece < 0 ? out.array() : in;
  }

  static int startOf(long piece) {
    return (int) (piece >> 32) & Integer.MAX_VALUE;
  }

  static int lengthOf(long piece) {
    return (int) piece;
  }

  static int endOf(long piece) {
    return startOf(piece) + lengthOf(piece);
  }

  ByteWriter copy(long piece) {
    return out.put(arrayOf(piece), startOf(piece), lengthOf(piece));
  }

  /** Has the output end with the piece that was read last. */
  ByteWriter keep(long latest) {
    return latest < 0 ? out : copy(latest);
  }

  /** A number or a word as it is spelt, or the text between a string's quotes. */
  String textOf(long piece) {
    String spelt = new String(arrayOf(piece), startOf(piece), lengthOf(piece), UTF_8);
    if (spelt.charAt(0) != '"') {
      return spelt;
    }
    var text = new StringBuilder(spelt.length());
    for (int i = 1; i < spelt.length() - 1; i++) {
      char unit = spelt.charAt(i);
      if (unit == '\\') {
        unit = (char) HexFormat.fromHexDigits(spelt, i + 2, i + 6);
        i += 5;
      }
      text.append(unit);
    }
    return text.toString();
  }
}
