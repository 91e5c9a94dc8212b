package dev.semel.internal.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Digest;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a query or a URL-encoded form, with their escapes undone and no charset applied.
 *
 * @param malformed whether a field with a broken escape was left out
 */
public record Form(List<Field> fields, boolean malformed) {
  /** The limit that containers set too. It keeps memory in step with the size of the body. */
  public static final int MAX_FIELDS = 10_000;

  public record Field(byte[] name, byte[] value) {}

  /** Null if there are more than {@link #MAX_FIELDS}. */
  public static @Nullable Form parse(byte[] text) {
    List<Field> fields = new ArrayList<>();
    boolean malformed = false;
    for (int start = 0, end; start < text.length; start = end + 1) {
      end = find('&', text, start, text.length);
      int equals = find('=', text, start, end);
      byte[] name = unescape(text, start, equals);
      byte[] value = unescape(text, Math.min(equals + 1, end), end);
      if (name == null || value == null) {
        malformed = true;
      } else if (end > start) {
        fields.add(new Field(name, value));
      }
      if (fields.size() > MAX_FIELDS) {
        return null;
      }
    }
    return new Form(fields, malformed);
  }

  /** The digest of the fields as UTF-8. Null if the form is malformed, or not in its charset. */
  public byte @Nullable [] digest(Charset charset, FieldRules rules, KeyValues keys) {
    try {
      List<Field> counted = new ArrayList<>();
      for (Field sent : fields) {
        var field = new Field(utf8(sent.name(), charset), utf8(sent.value(), charset));
        FieldRules rule =
            rules.hasChildren() ? rules.child(new String(field.name(), UTF_8)) : FieldRules.NONE;
        if (rule.keyField() != null) {
          keys.offer(rule.keyField(), new String(field.value(), UTF_8));
        }
        if (!rule.isIgnored()) {
          counted.add(field);
        }
      }
      // The sort is stable, so the values of one name keep their order.
      counted.sort(Comparator.comparing(Field::name, Arrays::compareUnsigned));
      var digest = new Digest();
      counted.forEach(field -> digest.add(field.name()).add(field.value()));
      return malformed ? null : digest.finish();
    } catch (CharacterCodingException notInThatCharset) {
      return null;
    }
  }

  /** Bytes that claim to be UTF-8 count as they are, so invalid ones still differ. */
  private static byte[] utf8(byte[] bytes, Charset charset) throws CharacterCodingException {
    return charset.equals(UTF_8)
        ? bytes
        : charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString().getBytes(UTF_8);
  }

  private static int find(char wanted, byte[] text, int from, int to) {
    int at = from;
    while (at < to && text[at] != wanted) {
      at++;
    }
    return at;
  }

  private static byte @Nullable [] unescape(byte[] text, int from, int to) {
    var plain = new byte[to - from];
    int size = 0;
    for (int i = from; i < to; i++) {
      if (text[i] != '%') {
        plain[size++] = text[i] == '+' ? (byte) ' ' : text[i];
      } else if (i + 2 < to
          && HexFormat.isHexDigit(text[i + 1] & 0xFF)
          && HexFormat.isHexDigit(text[i + 2] & 0xFF)) {
        plain[size++] =
            (byte) (HexFormat.fromHexDigit(text[++i]) << 4 | HexFormat.fromHexDigit(text[++i]));
      } else {
        return null;
      }
    }
    return size == plain.length ? plain : Arrays.copyOf(plain, size);
  }
}
