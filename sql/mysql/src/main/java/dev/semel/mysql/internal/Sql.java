package dev.semel.mysql.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement or a piece of one, with the values that are bound to it. */
record Sql(String text, List<@Nullable Object> values) {
  /** Each {@code ?} takes an argument. One that is itself a piece of SQL is put in its place. */
  static Sql sql(String template, @Nullable Object... arguments) {
    var text = new StringBuilder(template.length() + lengthOfPieces(arguments));
    List<@Nullable Object> values = new ArrayList<>();
    int from = 0;
    for (Object argument : arguments) {
      int mark = template.indexOf('?', from);
      text.append(template.substring(from, mark));
      from = mark + 1;
      if (argument instanceof Sql piece) {
        text.append(piece.text);
        values.addAll(piece.values);
      } else {
        text.append('?');
        values.add(argument);
      }
    }
    return new Sql(text.append(template.substring(from)).toString(), values);
  }

  static Sql join(String separator, List<?> items) {
    String template = (separator + "?").repeat(items.size()).substring(separator.length());
    return sql(template, items.toArray());
  }

  /** The text with each value as a number or in hexadecimal, which no value can break out of. */
  String withLiterals() {
    var whole = new StringBuilder(2 * (text.length() + dataBytes()));
    int from = 0;
    for (Object value : values) {
      int mark = text.indexOf('?', from);
      whole.append(text.substring(from, mark)).append(literal(value));
      from = mark + 1;
    }
    return whole.append(text.substring(from)).toString();
  }

  int dataBytes() {
    int bytes = 0;
    for (Object value : values) {
      bytes += value instanceof byte[] data ? data.length : 0;
    }
    return bytes;
  }

  private static int lengthOfPieces(@Nullable Object[] arguments) {
    int length = 0;
    for (Object argument : arguments) {
      length += argument instanceof Sql piece ? piece.text.length() : 0;
    }
    return length;
  }

  private static String literal(@Nullable Object value) {
    if (value == null || value instanceof Number || value instanceof Boolean) {
      return String.valueOf(value);
    }
    byte[] bytes = value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value;
    return "x'" + HexFormat.of().formatHex(bytes) + "'";
  }

  /** The same with a piece of SQL in place of one value. */
  Sql replacing(int index, Sql piece) {
    @Nullable Object[] arguments = values.toArray();
    arguments[index] = piece;
    return sql(text, arguments);
  }
}
