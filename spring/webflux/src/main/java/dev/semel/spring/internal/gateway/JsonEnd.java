package dev.semel.spring.internal.gateway;

/**
 * Follows JSON far enough to know whether it has ended. It is no parser, because a whole answer
 * must pass even if it is not quite valid, as with Python's {@code NaN}.
 */
final class JsonEnd {
  private boolean begun;
  private boolean inString;
  private boolean escaped;
  private long depth;

  void read(byte[] bytes) {
    for (byte next : bytes) {
      begun |= next > ' ';
      if (escaped) {
        escaped = false;
      } else if (next == '"') {
        inString = !inString;
      } else if (inString) {
        escaped = next == '\\';
      } else if (next == '{' || next == '[') {
        depth++;
      } else if (next == '}' || next == ']') {
        depth--;
      }
    }
  }

  /** Whether something has come, and every string, array and object in it is closed. */
  boolean isReached() {
    return begun && !inString && depth <= 0;
  }
}
