package dev.semel.internal.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.ByteWriter;
import dev.semel.internal.Digest;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.security.MessageDigest;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Digests the value of a JSON text in one pass, without a tree. Stored records depend on every byte
 * that this writes.
 *
 * <p>Values go to one buffer, as JSON with no room for spelling and a comma after every item. When
 * an object ends its members are put in order, and a large one is replaced by its own digest, so
 * that nothing large is copied once for every level above it.
 */
public final class JsonDigest {
  private static final int LARGEST_INLINE = 4096;

  /** Jackson's limit too, so the application will most likely refuse what is deeper. */
  private static final int DEEPEST = 1000;

  private final MessageDigest sha = Digest.sha256();
  private final JsonMembers members;
  private final ByteWriter out;
  private final JsonScanner in;
  private final KeyValues keys;
  private final @Nullable Predicate<String> omittedIfNull;
  private boolean ambiguous;

  private JsonDigest(byte[] utf8, KeyValues keys, @Nullable Predicate<String> omittedIfNull) {
    out = new ByteWriter(utf8.length + Math.min(utf8.length, LARGEST_INLINE) + 16);
    in = new JsonScanner(utf8, out);
    members = new JsonMembers(out);
    this.keys = keys;
    this.omittedIfNull = omittedIfNull;
  }

  /** Null if the text is invalid, nested too deep, or names a member twice. */
  public static @Nullable JsonValue of(
      byte[] json, Charset charset, FieldRules rules, KeyValues keys) {
    try {
      byte[] utf8 =
          charset.equals(UTF_8)
              ? json
              : charset.newDecoder().decode(ByteBuffer.wrap(json)).toString().getBytes(UTF_8);
      return new JsonDigest(utf8, keys, null).document(rules);
    } catch (JsonScanner.Malformed | CharacterCodingException notJson) {
      keys.clear();
      return null;
    }
  }

  /** The same for UTF-8, as if it lacked the null members whose names pass the test. */
  public static @Nullable JsonValue withoutNulls(
      byte[] json, FieldRules rules, Predicate<String> names) {
    try {
      return new JsonDigest(json, new KeyValues(), names).document(rules);
    } catch (JsonScanner.Malformed notJson) {
      return null;
    }
  }

  private @Nullable JsonValue document(FieldRules rules) throws JsonScanner.Malformed {
    value(rules, 0);
    in.expectEnd();
    if (ambiguous) {
      return null;
    }
    sha.update(out.array(), 0, out.size());
    return new JsonValue(
        sha.digest(), out.size() <= LARGEST_INLINE ? out.toByteArray() : new byte[0]);
  }

  private void value(FieldRules rules, int depth) throws JsonScanner.Malformed {
    int start = out.size();
    int first = in.peek();
    if (first != '{' && first != '[') {
      in.scalar();
    } else if (depth == DEEPEST) {
      throw new JsonScanner.Malformed();
    } else if (first == '{') {
      object(rules, depth + 1);
    } else {
      array(rules, depth + 1);
    }
    if (rules.keyField() != null) {
      offerKey(rules.keyField(), first, start);
    }
    out.put(',');
  }

  private void array(FieldRules rules, int depth) throws JsonScanner.Malformed {
    in.expect('[');
    out.put('[');
    for (int index = 0; index == 0 ? in.peek() != ']' : in.take(','); index++) {
      FieldRules item = rules.child(index);
      int start = out.size();
      value(item, depth);
      if (item.isIgnored()) {
        out.resize(start);
        out.put(',');
      }
    }
    in.expect(']');
    out.put(']');
  }

  private void object(FieldRules rules, int depth) throws JsonScanner.Malformed {
    in.expect('{');
    int objectStart = out.size();
    int first = members.size();
    for (boolean more = in.peek() != '}'; more; more = in.take(',')) {
      int start = out.size();
      in.string();
      int nameEnd = out.size();
      FieldRules member =
          rules.hasChildren()
              ? rules.child(JsonScanner.textOf(out.array(), start, nameEnd))
              : FieldRules.NONE;
      in.expect(':');
      out.put(':');
      boolean omitted =
          omittedIfNull != null
              && in.peek() == 'n'
              && omittedIfNull.test(JsonScanner.textOf(out.array(), start, nameEnd));
      value(member, depth);
      if (omitted || member.isIgnored()) {
        out.resize(start);
      } else {
        members.add(start, nameEnd);
      }
    }
    in.expect('}');
    ambiguous |= !members.sortFrom(first);
    rewrite(objectStart, first);
    members.dropFrom(first);
  }

  private void rewrite(int start, int first) {
    int end = out.size();
    if (end - start > LARGEST_INLINE) {
      for (int place = first; place < members.size(); place++) {
        sha.update(out.array(), members.start(place), members.length(place));
      }
      out.resize(start);
      out.put('#').put(sha.digest());
      return;
    }
    // The object is put together after the end of the buffer, and then moved into its place.
    out.put('{');
    for (int place = first; place < members.size(); place++) {
      out.put(out.array(), members.start(place), members.length(place));
    }
    int length = out.put('}').size() - end;
    out.resize(start);
    out.put(out.array(), end, length);
  }

  private void offerKey(String field, int first, int start) {
    switch (first) {
      case '{', '[' -> keys.refuse(field, "must be text or a number");
      case 'n' -> keys.offer(field, "");
      case '"' -> keys.offer(field, JsonScanner.textOf(out.array(), start, out.size()));
      default -> keys.offer(field, new String(out.array(), start, out.size() - start, UTF_8));
    }
  }
}
