package dev.semel.internal.content;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.semel.internal.ByteWriter;
import dev.semel.internal.Digest;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackReader;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Digests the value of a JSON text in one pass, without a tree.
 *
 * <p>Values are written to one buffer in a form that has no room for spelling. When an object ends
 * its members are put in order, and a large one is replaced by its own digest, so that nothing is
 * copied once for every level above it.
 */
public final class JsonDigest {
  private static final int LARGEST_INLINE_OBJECT = 256;

  /** The limits are spelt out so that a fingerprint does not change with Jackson's defaults. */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(1000)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private record Member(int start, int nameEnd, int end) {}

  private final MessageDigest sha = Digest.sha256();
  private final ByteWriter out = new ByteWriter(1024);
  private final JsonParser parser;
  private final KeyValues keys;
  private boolean ambiguous;

  /** Writes each character as a number above zero, which keeps even a lone surrogate. */
  private final Writer characters =
      new Writer() {
        @Override
        public void write(char[] text, int offset, int length) {
          for (int i = offset; i < offset + length; i++) {
            out.number(text[i] + 1L);
          }
        }

        @Override
        public void write(String text) {
          for (int i = 0; i < text.length(); i++) {
            out.number(text.charAt(i) + 1L);
          }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
      };

  private JsonDigest(JsonParser parser, KeyValues keys) {
    this.parser = parser;
    this.keys = keys;
  }

  /** Null if the text is invalid, nested too deep, or names a member twice. */
  public static byte @Nullable [] of(
      InputStream in, Charset charset, FieldRules rules, KeyValues keys) throws IOException {
    try (JsonParser parser =
        JSON.createParser(withoutByteOrderMark(new InputStreamReader(in, charset.newDecoder())))) {
      return new JsonDigest(parser, keys).document(rules);
    } catch (JsonProcessingException | CharacterCodingException notJson) {
      keys.clear();
      return null;
    }
  }

  private static Reader withoutByteOrderMark(Reader text) throws IOException {
    var reader = new PushbackReader(text);
    int first = reader.read();
    if (first >= 0 && first != 0xFEFF) {
      reader.unread(first);
    }
    return reader;
  }

  private byte @Nullable [] document(FieldRules rules) throws IOException {
    if (parser.nextToken() == null) {
      return null;
    }
    value(rules);
    if (parser.nextToken() != null || ambiguous) {
      return null;
    }
    sha.update(out.array(), 0, out.size());
    return sha.digest();
  }

  private void value(FieldRules rules) throws IOException {
    if (rules.keyField() != null) {
      offerKey(rules.keyField());
    }
    switch (parser.currentToken()) {
      case START_OBJECT -> object(rules);
      case START_ARRAY -> array(rules);
      case VALUE_STRING -> text();
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
          out.put('d').text(JsonNumber.plain(parser.getText()));
      case VALUE_TRUE -> out.put('t');
      case VALUE_FALSE -> out.put('f');
      default -> out.put('n');
    }
  }

  private void text() throws IOException {
    out.put('s');
    parser.getText(characters);
    out.put(0);
  }

  private void array(FieldRules rules) throws IOException {
    out.put('[');
    for (int index = 0; parser.nextToken() != JsonToken.END_ARRAY; index++) {
      FieldRules item = rules.child(index);
      int start = out.size();
      value(item);
      if (item.isIgnored()) {
        out.truncate(start);
        out.put('_');
      }
    }
    out.put(']');
  }

  private void object(FieldRules rules) throws IOException {
    int objectStart = out.size();
    List<Member> members = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      FieldRules member = rules.child(parser.currentName());
      int start = out.size();
      text();
      int nameEnd = out.size();
      parser.nextToken();
      value(member);
      if (member.isIgnored()) {
        out.truncate(start);
      } else {
        members.add(new Member(start, nameEnd, out.size()));
      }
    }
    members.sort(this::byName);
    for (int i = 1; i < members.size(); i++) {
      ambiguous |= byName(members.get(i - 1), members.get(i)) == 0;
    }
    rewrite(objectStart, members);
  }

  private void rewrite(int start, List<Member> members) {
    if (out.size() - start > LARGEST_INLINE_OBJECT) {
      members.forEach(
          member -> sha.update(out.array(), member.start(), member.end() - member.start()));
      out.truncate(start);
      out.put('#').put(sha.digest());
      return;
    }
    byte[] unsorted = Arrays.copyOfRange(out.array(), start, out.size());
    out.truncate(start);
    out.put('{');
    members.forEach(
        member -> out.put(unsorted, member.start() - start, member.end() - member.start()));
    out.put('}');
  }

  private int byName(Member a, Member b) {
    return Arrays.compareUnsigned(
        out.array(), a.start(), a.nameEnd(), out.array(), b.start(), b.nameEnd());
  }

  private void offerKey(String field) throws IOException {
    switch (parser.currentToken()) {
      case START_OBJECT, START_ARRAY -> keys.refuse(field, "must be text or a number");
      case VALUE_NULL -> keys.offer(field, "");
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
          keys.offer(field, JsonNumber.plain(parser.getText()));
      default -> keys.offer(field, parser.getText());
    }
  }
}
