package dev.semel.internal.json;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import dev.semel.internal.Digest;
import dev.semel.internal.content.FieldRules;
import dev.semel.internal.content.JsonDigest;
import dev.semel.internal.content.JsonValue;
import dev.semel.internal.record.Fingerprint;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Decides whether a payload is the one that a key was first used with. Null members and ignored
 * fields do not count.
 *
 * <p>A fingerprint's bytes are the digest of the payload without nulls. Its detail is the
 * generation of the application's mapper, that digest, and one that is also without the ignored
 * fields. A record of format 1 has no detail, and its bytes are the digest of the whole payload.
 */
public final class Payload implements Fingerprint.Comparison {
  /** These two bound the search for the members that a stored payload did not have yet. */
  private static final int MOST_GUESSES = 512;

  private static final int MOST_GUESSED_BYTES = 16 << 20;

  private final Mappers mappers;
  private final Object value;
  private final List<String> ignored;
  private final Mappers.Written own;

  private Payload(Mappers mappers, Object value, List<String> ignored) throws IOException {
    this.mappers = mappers;
    this.value = value;
    this.ignored = ignored;
    own = mappers.write(value, Object.class);
  }

  /** Throws {@link IllegalArgumentException} if the payload cannot be written as JSON. */
  public static Fingerprint fingerprint(Mappers mappers, Object value, List<String> ignored) {
    try {
      return new Payload(mappers, value, ignored).fingerprint();
    } catch (IOException e) {
      throw new IllegalArgumentException("The payload cannot be written as JSON", e);
    }
  }

  private Fingerprint fingerprint() {
    Fingerprint withoutNulls = digest(own.json(), List.of(), name -> true);
    byte[] withoutIgnored =
        (ignored.isEmpty() ? withoutNulls : digest(own.json(), ignored, name -> true)).bytes();
    var detail = new ByteWriter(72).put(own.mapper().generation()).block(withoutNulls.bytes());
    if (!Arrays.equals(withoutNulls.bytes(), withoutIgnored)) {
      detail.block(withoutIgnored);
    }
    return withoutNulls.detailed(detail.toByteArray(), this);
  }

  @Override
  public boolean accepts(Fingerprint stored) {
    Set<ByteBuffer> digests = new HashSet<>();
    if (stored.detail().length > 0) {
      var in = new ByteReader(stored.detail());
      boolean sameMapper = in.get() == own.mapper().generation();
      for (byte[] rest = in.rest(); rest.length > 0; rest = in.rest()) {
        in = new ByteReader(rest);
        digests.add(ByteBuffer.wrap(in.block()));
      }
      if (sameMapper) {
        return isAmong(digests, own.json(), List.of(name -> true));
      }
    }
    digests.add(ByteBuffer.wrap(stored.bytes()));
    Set<ByteBuffer> tried = new HashSet<>();
    return Stream.of(mappers.own(), mappers.former())
        .flatMap(List::stream)
        .map(mapper -> Mappers.orNull(() -> mapper.write(value, Object.class)))
        .filter(json -> json != null && tried.add(ByteBuffer.wrap(json)))
        .anyMatch(json -> isAmong(digests, json, nullsThatMayBeNew(json)));
  }

  /** The stored digest may be from before some of the fields were ignored, or were there at all. */
  private boolean isAmong(Set<ByteBuffer> digests, byte[] json, List<Predicate<String>> nulls) {
    List<List<String>> fieldChoices = subsets(ignored);
    int guesses = Math.max(4, Math.min(MOST_GUESSES, MOST_GUESSED_BYTES / (json.length + 1)));
    for (Predicate<String> omitted : nulls) {
      for (List<String> fields : fieldChoices) {
        if (guesses-- == 0) {
          return false;
        }
        if (digests.contains(ByteBuffer.wrap(digest(json, fields, omitted).bytes()))) {
          return true;
        }
      }
    }
    return false;
  }

  /** A digest of the whole payload has the nulls of its time, and none that were added since. */
  private static List<Predicate<String>> nullsThatMayBeNew(byte[] json) {
    Set<String> names = new LinkedHashSet<>();
    var unused = digest(json, List.of(), names::add);
    return subsets(List.copyOf(names)).stream()
        .<Predicate<String>>map(subset -> new HashSet<>(subset)::contains)
        .toList();
  }

  /** None, all, and then the others from the smallest up, as far as they may be tried. */
  private static List<List<String>> subsets(List<String> all) {
    List<List<String>> found = new ArrayList<>(List.of(List.of()));
    for (int i = 0; i < found.size(); i++) {
      List<String> smaller = found.get(i);
      int next = smaller.isEmpty() ? 0 : all.lastIndexOf(smaller.get(smaller.size() - 1)) + 1;
      for (; next < all.size() && found.size() < MOST_GUESSES; next++) {
        found.add(Stream.concat(smaller.stream(), Stream.of(all.get(next))).toList());
      }
    }
    found.add(1, all);
    return found.stream().distinct().toList();
  }

  private static Fingerprint digest(byte[] json, List<String> ignored, Predicate<String> nulls) {
    JsonValue parsed = JsonDigest.withoutNulls(json, FieldRules.of(List.of(), ignored), nulls);
    return Fingerprint.of(
        new Digest()
            .add(parsed != null ? "value" : "bytes")
            .add(parsed != null ? parsed.digest() : json));
  }
}
