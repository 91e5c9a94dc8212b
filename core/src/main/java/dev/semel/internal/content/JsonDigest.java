package dev.semel.internal.content;

import static dev.semel.internal.content.JsonPieces.lengthOf;
import static dev.semel.internal.content.JsonPieces.startOf;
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
 * an object ends its members are written in order, and a large one is replaced by its own digest,
 * so that nothing large is copied once for every level above it.
 */
public final class JsonDigest {
  private static final int LARGEST_INLINE = 4096;
  private static final int MEMBERS_AT_ONCE = 1024;

  /** Jackson's limit too, so the application will most likely refuse what is deeper. */
  private static final int DEEPEST = 1000;

  private final MessageDigest sha = Digest.sha256();
  private final JsonMembers members;
  private final ByteWriter out;
  private final JsonPieces pieces;
  private final JsonScanner in;
  private final KeyValues keys;
  private final @Nullable Predicate<String> omittedIfNull;
  private boolean ambiguous;

  /** The piece of the value that was read last. */
  private long latest;

  private JsonDigest(byte[] utf8, KeyValues keys, @Nullable Predicate<String> omittedIfNull) {
    out = new ByteWriter(utf8.length + Math.min(utf8.length, LARGEST_INLINE) + 16);
    pieces = new JsonPieces(utf8, out);
    in = new JsonScanner(pieces);
    members = new JsonMembers(pieces);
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
    in.expectEnd(value(in.start(), rules, 0));
    pieces.keep(latest).put(',');
    if (ambiguous) {
      return null;
    }
    sha.update(out.array(), 0, out.size());
    return new JsonValue(
        sha.digest(), out.size() <= LARGEST_INLINE ? out.toByteArray() : new byte[0]);
  }

  /** Positions are passed as in {@link JsonScanner}. */
  private int value(int at, FieldRules rules, int depth) throws JsonScanner.Malformed {
    int first = in.byteAt(at);
    int next;
    if (first != '{' && first != '[') {
      next = in.scalar(at);
      latest = in.latest();
    } else if (depth == DEEPEST) {
      throw new JsonScanner.Malformed();
    } else {
      int start = out.size();
      next = first == '{' ? object(at, rules, depth + 1) : array(at, rules, depth + 1);
      latest = pieces.written(start);
    }
    if (rules.keyField() != null) {
      offerKey(rules.keyField(), first, latest);
    }
    return next;
  }

  private int array(int from, FieldRules rules, int depth) throws JsonScanner.Malformed {
    int at = in.expect(from, '[');
    out.put('[');
    for (int index = 0; in.byteAt(at) != ']'; index++) {
      FieldRules item = rules.child(index);
      int start = out.size();
      at = value(index == 0 ? at : in.expect(at, ','), item, depth);
      pieces.keep(latest);
      if (item.isIgnored()) {
        out.resize(start);
      }
      out.put(',');
    }
    out.put(']');
    return in.expect(at, ']');
  }

  private int object(int from, FieldRules rules, int depth) throws JsonScanner.Malformed {
    int at = in.expect(from, '{');
    int start = out.size();
    int first = members.size();
    long length = 0;
    for (int count = 0; in.byteAt(at) != '}'; count++) {
      at = in.expect(in.string(count == 0 ? at : in.expect(at, ',')), ':');
      long name = in.latest();
      FieldRules member = rules.hasChildren() ? rules.child(pieces.textOf(name)) : FieldRules.NONE;
      boolean omitted =
          omittedIfNull != null && in.byteAt(at) == 'n' && omittedIfNull.test(pieces.textOf(name));
      at = value(at, member, depth);
      if (!omitted && !member.isIgnored()) {
        members.add(name, latest);
        length += lengthOf(name) + lengthOf(latest) + 2;
      }
    }
    ambiguous |= !members.sortFrom(first);
    if (length > LARGEST_INLINE) {
      writeDigest(start, first);
    } else {
      writeMembers(start, first);
    }
    members.dropFrom(first);
    return in.expect(at, '}');
  }

  /**
   * The object is put together after those of its pieces that are written, and then replaces them.
   */
  private void writeMembers(int start, int first) {
    int end = out.size();
    out.put('{');
    long[] parts = members.between(first, members.size());
    for (int i = 0; i < parts.length; i += 2) {
      pieces.copy(parts[i]).put(':');
      pieces.copy(parts[i + 1]).put(',');
    }
    int length = out.put('}').size() - end;
    if (end > start) {
      out.resize(start);
      out.put(out.array(), end, length);
    }
  }

  /** Small pieces are gathered, since each call to the digest takes a while. */
  private void writeDigest(int start, int first) {
    int end = out.size();
    for (int from = first; from < members.size(); from += MEMBERS_AT_ONCE) {
      long[] parts = members.between(from, Math.min(from + MEMBERS_AT_ONCE, members.size()));
      for (int i = 0; i < parts.length; i += 2) {
        long value = parts[i + 1];
        pieces.copy(parts[i]).put(':');
        if (out.size() - end + lengthOf(value) > LARGEST_INLINE) {
          digestFrom(end);
          sha.update(pieces.arrayOf(value), startOf(value), lengthOf(value));
        } else {
          pieces.copy(value);
        }
        out.put(',');
      }
    }
    digestFrom(end);
    out.resize(start);
    out.put('#').put(sha.digest());
  }

  private void digestFrom(int position) {
    sha.update(out.array(), position, out.size() - position);
    out.resize(position);
  }

  private void offerKey(String field, int first, long value) {
    switch (first) {
      case '{', '[' -> keys.refuse(field, "must be text or a number");
      case 'n' -> keys.offer(field, "");
      default -> keys.offer(field, pieces.textOf(value));
    }
  }
}
