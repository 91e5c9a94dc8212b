package dev.semel.internal.recovery;

import dev.semel.RecordStatus;
import dev.semel.StepStatus;
import dev.semel.internal.Digest;
import dev.semel.internal.record.Keys;
import dev.semel.internal.run.RunStatus;
import dev.semel.store.RecordId;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Text that an operator has typed or pasted to find runs by: keys, derived keys, references and
 * trace ids.
 */
public final class Search {
  /** Spaces that come with text from mail and chat. No key in a header has them. */
  private static final Pattern UNSEEN = Pattern.compile("[\\u00A0\\u200B-\\u200F\\u202F\\uFEFF]");

  /** Text in double quotes is one term, so that a key with a space does not find its parts. */
  private static final Pattern TERM =
      Pattern.compile("\"((?:[^\"\\\\\\r\\n]++|\\\\.)*+)\"(?![^\\s,;.}\\])])|[^\\s,;]+");

  /** What stands before a key in a header, a log line or JSON. */
  private static final Pattern KEY_LABEL =
      Pattern.compile("(?i)(?<![\\w-])(?:idempotency[-_]?)?key\"?[:=]");

  /** A reference, a derived key or a trace id, wherever it stands. */
  private static final Pattern ID = Pattern.compile("[\\w-]{16,}");

  /** What comes along when a value is copied out of a sentence, a header or JSON. */
  private static final Pattern AROUND =
      Pattern.compile(
          "^[\\s\\uFEFF\"'`‘“(<\\[{*]++"
              + "|(?<![\\s\"'`’”)>\\]}*.,;:?!])[\\s\"'`’”)>\\]}*.,;:?!]++$");

  /** What may be a key. Keys are not cut at other signs, as a part may be somebody else's key. */
  private final Set<String> terms = new HashSet<>();

  private final Set<String> ids = new HashSet<>();

  /**
   * The references that the terms have as keys of an operation, and their digests as keys in a
   * namespace.
   */
  private final Map<String, Set<String>> derived = new ConcurrentHashMap<>();

  public Search(String pasted) {
    String text = UNSEEN.matcher(pasted).replaceAll(" ");
    Stream.of(text, KEY_LABEL.matcher(text).replaceAll(" "))
        .flatMap(each -> Stream.concat(Stream.of(pasted, each), termsIn(each)))
        .flatMap(term -> Stream.of(term.strip(), bare(term)))
        .filter(term -> !term.isEmpty())
        .forEach(terms::add);
    List.copyOf(terms).stream()
        .filter(term -> term.matches("[\\p{XDigit}-]{16,36}"))
        .forEach(term -> terms.add(term.toLowerCase(Locale.ROOT)));
    ids.addAll(terms);
    ID.matcher(text).results().map(MatchResult::group).forEach(this::addId);
  }

  private static Stream<String> termsIn(String text) {
    return TERM.matcher(text)
        .results()
        .map(
            term ->
                term.group(1) == null ? term.group() : term.group(1).replaceAll("\\\\(.)", "$1"));
  }

  private void addId(String id) {
    String lower = id.toLowerCase(Locale.ROOT);
    ids.add(id);
    ids.add(lower);
    // The second field of a traceparent is the trace id.
    ids.add(lower.replaceFirst("^\\p{XDigit}{2}-(\\p{XDigit}{32})-.*", "$1"));
    // Some reports write a UUID without its hyphens.
    ids.add(lower.replaceFirst("^(\\w{8})(\\w{4})(\\w{4})(\\w{4})(\\w{12})$", "$1-$2-$3-$4-$5"));
  }

  /** Without the quotes, brackets and full stop around it. */
  public static String bare(String text) {
    return AROUND.matcher(text).replaceAll("");
  }

  public boolean finds(RecordStatus run) {
    return ids.contains(run.reference())
        || ids.contains(run.derivedKey())
        || run.traceId().filter(ids::contains).isPresent()
        || run.steps().stream().map(StepStatus::key).anyMatch(ids::contains)
        || (run instanceof RunStatus known && hasKey(known));
  }

  private boolean hasKey(RunStatus run) {
    String namespace = run.id().namespace();
    Set<String> digests =
        ofTerms(
            "namespace " + namespace,
            key -> Stream.of(Digest.base64(Keys.searchable(namespace, key))));
    if (run.keyDigest().filter(digests::contains).isPresent()) {
      return true;
    }
    String operation = run.isOperation() ? run.route().orElseThrow() : null;
    // A term may also be the reference of the request that has handed over to the operation.
    return operation != null
        && ofTerms(
                "operation " + operation,
                term ->
                    Stream.of(term, Keys.derived(new RecordId(namespace, term), 0))
                        .map(key -> Keys.ofOperation(namespace, operation, key).reference()))
            .contains(run.reference());
  }

  private Set<String> ofTerms(String within, Function<String, Stream<String>> derivation) {
    return derived.computeIfAbsent(
        within, any -> terms.stream().flatMap(derivation).collect(Collectors.toSet()));
  }
}
