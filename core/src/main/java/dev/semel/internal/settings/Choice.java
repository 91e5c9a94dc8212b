package dev.semel.internal.settings;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Reads a value that is one of several words. Letter case does not count, nor does _ for -. */
public record Choice(List<String> words) implements Function<String, String> {
  static Choice of(String... words) {
    return new Choice(List.of(words));
  }

  @Override
  public String apply(String text) {
    String word = text.toLowerCase(Locale.ROOT).replaceAll("[_ ]+", "-");
    if (!words.contains(word)) {
      throw Values.bad(
          text,
          "one of "
              + String.join(", ", words)
              + ". Did you mean '"
              + Spelling.nearest(word, words)
              + "'?");
    }
    return word;
  }
}
