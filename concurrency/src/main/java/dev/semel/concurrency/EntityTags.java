package dev.semel.concurrency;

import dev.semel.concurrency.internal.Refusals;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The tags in an {@code If-Match} header, without their quotes.
 *
 * @param withOriginals the strong tags, and what any tag may have been before a proxy rewrote it
 */
record EntityTags(boolean any, Set<String> strong, Set<String> withOriginals) {
  private static final Pattern TAG =
      Pattern.compile("[ \\t,]*+([Ww]/)?\"([!#-~\\x80-\\xFF]*+)\"[ \\t]*+(?:,[ \\t,]*+|\\z)");
  private static final Pattern CODING = Pattern.compile("(?:--?|;)(?:gzip|br|deflate|df|zstd)\\z");

  static EntityTags parse(String header) {
    if (header.strip().equals("*")) {
      return new EntityTags(true, Set.of(), Set.of());
    }
    Set<String> strong = new HashSet<>();
    Set<String> withOriginals = new HashSet<>();
    Matcher tag = TAG.matcher(header);
    int position = 0;
    do {
      if (!tag.region(position, header.length()).lookingAt()) {
        throw Refusals.preconditionInvalid();
      }
      if (tag.group(1) == null) {
        strong.add(tag.group(2));
      }
      withOriginals.add(tag.group(2));
      withOriginals.add(CODING.matcher(tag.group(2)).replaceFirst(""));
      position = tag.end();
    } while (position < header.length());
    return new EntityTags(false, strong, withOriginals);
  }
}
