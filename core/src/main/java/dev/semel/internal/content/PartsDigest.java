package dev.semel.internal.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Digest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.stream.Stream;

/** Digests the parts of a multipart body, whoever parsed them. */
public final class PartsDigest {
  private static final int LONGEST_KEY_PART = 8192;
  private static final int MOST_LETTERS = 1 << 20;

  private record Digested(String name, byte[] digest) {}

  private final List<Digested> parts = new ArrayList<>();
  private final boolean isForm;
  private final FieldRules rules;
  private final KeyValues keys;
  private long keptLetters;

  public PartsDigest(HeaderValue type, FieldRules rules, KeyValues keys) {
    isForm = type.isMultipartForm();
    this.rules = rules;
    this.keys = keys;
  }

  /** Reads a part to its end. Its headers are named in lower case. */
  public void add(String name, SortedMap<String, String> headers, InputStream content)
      throws IOException {
    Map<String, String> disposition =
        HeaderValue.parse(headers.get("content-disposition")).parameters();

    FieldRules rule = rules.child(name);
    byte[] contentDigest =
        rule.keyField() == null ? Digest.of(content) : readKey(rule.keyField(), content);
    if (rule.isIgnored()) {
      return;
    }
    var digest =
        new Digest()
            .add(name)
            .add(contentDigest)
            .add(HeaderValue.parse(headers.get("content-type")).value());
    digest.add(
        Stream.of("filename", "filename*").map(disposition::get).filter(Objects::nonNull).toList());
    if (!isForm) {
      // Outside a form a part has no name, and is known by headers such as Content-ID.
      headers.forEach((header, value) -> digest.add(header).add(value));
    }
    // Only a form is sorted by name, so only there must the names be kept.
    parts.add(new Digested(isForm ? name : "", digest.finish()));
    keptLetters += isForm ? name.length() : 0;
  }

  /** Whether it holds as many parts, or as much of their names, as it should keep in the heap. */
  boolean isFull() {
    return parts.size() == Form.MAX_FIELDS || keptLetters > MOST_LETTERS;
  }

  /** As in a form, order counts only among parts of one name. */
  public byte[] finish() {
    if (isForm) {
      parts.sort(Comparator.comparing(Digested::name));
    }
    var digest = new Digest();
    parts.forEach(part -> digest.add(part.digest()));
    return digest.finish();
  }

  private byte[] readKey(String field, InputStream content) throws IOException {
    byte[] start = content.readNBytes(LONGEST_KEY_PART);
    if (start.length == LONGEST_KEY_PART) {
      keys.refuseAsTooLong(field);
    } else {
      keys.offer(field, new String(start, UTF_8));
    }
    return Digest.of(new SequenceInputStream(new ByteArrayInputStream(start), content));
  }
}
