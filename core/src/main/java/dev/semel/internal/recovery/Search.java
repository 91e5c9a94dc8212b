package dev.semel.internal.recovery;

import dev.semel.RecordStatus;
import dev.semel.StepStatus;
import dev.semel.internal.Digest;
import dev.semel.internal.record.Keys;
import dev.semel.internal.run.RunStatus;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Text that an operator has typed or pasted to find runs by: keys, derived keys, references and
 * trace ids.
 */
public final class Search {
  private static final Pattern BETWEEN = Pattern.compile("[\\s,;]+");

  /** What comes along when a value is copied out of a sentence, a header or JSON. */
  private static final Pattern AROUND =
      Pattern.compile("^[\\s\\uFEFF\"'`(<\\[]++|(?<![\\s\"'`)>\\].,;:])[\\s\"'`)>\\].,;:]++$");

  private final Set<String> terms = new HashSet<>();

  /**
   * The references that the terms have as keys of an operation, and their digests as keys in a
   * namespace.
   */
  private final Map<String, Set<String>> derived = new ConcurrentHashMap<>();

  public Search(String text) {
    Stream.concat(Stream.of(text), BETWEEN.splitAsStream(text))
        .flatMap(term -> Stream.of(term.strip(), bare(term)))
        .filter(term -> !term.isEmpty())
        .forEach(terms::add);
    // The second field of a traceparent is the trace id.
    List.copyOf(terms).stream()
        .filter(term -> term.matches("\\p{XDigit}{2}-\\p{XDigit}{32}-.*"))
        .forEach(term -> terms.add(term.substring(3, 35)));
    List.copyOf(terms).stream()
        .filter(term -> term.matches("[\\p{XDigit}-]{16,36}"))
        .forEach(term -> terms.add(term.toLowerCase(Locale.ROOT)));
  }

  /** Without the quotes, brackets and full stop around it. */
  public static String bare(String text) {
    return AROUND.matcher(text).replaceAll("");
  }

  public boolean finds(RecordStatus run) {
    return terms.contains(run.reference())
        || terms.contains(run.derivedKey())
        || run.traceId().filter(terms::contains).isPresent()
        || run.steps().stream().map(StepStatus::key).anyMatch(terms::contains)
        || (run instanceof RunStatus known && hasKey(known));
  }

  private boolean hasKey(RunStatus run) {
    String namespace = run.id().namespace();
    if (run.isOperation()) {
      String operation = run.route().orElseThrow();
      return ofTerms(
              "operation " + operation,
              key -> Keys.ofOperation(namespace, operation, key).reference())
          .contains(run.reference());
    }
    return run.keyDigest()
        .filter(
            ofTerms("namespace " + namespace, key -> Digest.base64(Keys.searchable(namespace, key)))
                ::contains)
        .isPresent();
  }

  private Set<String> ofTerms(String within, UnaryOperator<String> derivation) {
    return derived.computeIfAbsent(
        within, any -> terms.stream().map(derivation).collect(Collectors.toSet()));
  }
}
