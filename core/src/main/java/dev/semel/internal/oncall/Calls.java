package dev.semel.internal.oncall;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.semel.RecordPage;
import dev.semel.RunFilter;
import dev.semel.StepStatus;
import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.http.Identity;
import dev.semel.internal.http.Key;
import dev.semel.internal.http.ResponseCodec;
import dev.semel.internal.http.StoredResponse;
import dev.semel.internal.json.ResultCodec;
import dev.semel.internal.record.Keys;
import dev.semel.internal.recovery.Operator;
import dev.semel.internal.settings.Values;
import dev.semel.store.ListTotals;
import dev.semel.store.StoreException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The calls of the API, with plain maps for answers, so that they also serve JMX. Bad input is an
 * {@link IllegalArgumentException}.
 */
public final class Calls extends RequestRecords {
  private static final int PAGE = 100;
  private static final int MOST_AT_ONCE = 1000;

  private static final List<String> FILTERS = List.of("q", "endpoint", "cause", "since", "before");

  private static final Map<String, Action> ACTIONS =
      Map.of(
          "resolve",
              new Action(
                  "resolved", List.of("status", "body", "contentType", "location", "result")),
          "forget", new Action("forgotten", List.of()),
          "forget-settled", new Action("forgotten", List.of()),
          "erase", new Action("erased", List.of()),
          "resume", new Action("resumed", List.of()),
          "cancel", new Action("cancelled", List.of()),
          "resolve-step", new Action("resolved", List.of("step", "result")),
          "forget-step", new Action("forgotten", List.of("step")));

  /**
   * @param member of the answer, which says whether it took effect
   */
  private record Action(String member, List<String> fields) {}

  public Calls(Operator operator) {
    super(operator);
  }

  @Override
  public Calls by(String who) {
    return new Calls(operator.by(who));
  }

  @Override
  public Calls asSeen(String version) {
    return new Calls(operator.asSeen(version));
  }

  @Override
  public Calls onRefusal(Consumer<String> reason) {
    return new Calls(operator.onRefusal(reason));
  }

  /** One record, with what retries get if an operator has resolved it. */
  public Optional<Map<String, Object>> show(String reference) {
    return find(reference)
        .map(
            run -> {
              Map<String, Object> members = RecordJson.of(run);
              if (run.isResolved()) {
                operator
                    .resolution(reference)
                    .map(
                        stored ->
                            run.isOperation()
                                ? Map.of("result", ResultCodec.jsonIn(stored))
                                : RecordJson.of(ResponseCodec.decode(stored)))
                    .ifPresent(resolution -> members.put("resolution", resolution));
              }
              return members;
            });
  }

  /**
   * With no {@code key}, a page of the unsettled runs. With one, its record, by a principal's name
   * or an operation's.
   */
  public Optional<Map<String, Object>> search(Fields given) {
    String key = given.text("key");
    if (key == null) {
      require(
          Stream.of("caller", "tenant", "operation", "keySpace")
              .allMatch(name -> given.text(name) == null),
          "caller, tenant, operation and keySpace find one record, and need its key.");
      given.requireOnly(with(FILTERS, "after", "limit"));
      return Optional.of(
          RecordJson.of(
              unsettled(filterOf(given), given.text("after"), given.number("limit").orElse(PAGE))));
    }
    given.requireOnly(List.of("key", "caller", "tenant", "keySpace", "operation"));
    String operation = given.text("operation");
    if (operation != null) {
      return show(Keys.ofOperation(operator.namespace(), operation, key).reference());
    }
    String[] tenants = given.word("tenant").map(all -> all.split(",", -1)).orElse(new String[0]);
    Key named = Key.ofHeader(given.word("keySpace").map(Values::keySpace).orElse(""), key);
    return given
        .word("caller")
        .map(name -> Stream.of(Identity.named(name)))
        .orElse(Stream.of(Identity.ANONYMOUS, Identity.GLOBAL))
        .flatMap(
            caller ->
                show(caller.inTenant(tenants).recordOf(operator.namespace(), named).reference())
                    .stream())
        .findFirst();
  }

  /** The page needs {@code readOnly} also while the store cannot count. */
  Map<String, Object> summary(boolean readOnly) {
    Map<String, Object> members = new LinkedHashMap<>(Map.of("readOnly", readOnly));
    try {
      ListTotals totals = operator.totals();
      members.put("unsettled", totals.count());
      if (totals.oldest() != null) {
        members.put("oldestStartedAt", totals.oldest().toString());
      }
    } catch (StoreException e) {
      members.put("uncounted", String.valueOf(e.getMessage()));
    }
    return members;
  }

  String export(Fields given) {
    given.requireOnly(FILTERS);
    var table = new RunTable();
    RunFilter filter = filterOf(given);
    String after = null;
    do {
      RecordPage page = unsettled(filter, after, MOST_AT_ONCE);
      page.records().forEach(table::add);
      after = page.next().orElse(null);
    } while (after != null);
    return table.toString();
  }

  /**
   * Says whether the action took effect, and if not, why. With a {@code version} it holds only for
   * that.
   */
  public Map<String, Object> act(String reference, String typed, Fields given) {
    String action = actionOf(typed);
    given.requireOnly(with(fieldsOf(action), "version"));
    return actOn(reference, action, given);
  }

  private Map<String, Object> actOn(String reference, String action, Fields given) {
    Map<String, Object> members = new LinkedHashMap<>(Map.of(memberOf(action), false));
    Calls calls =
        given
            .word("version")
            .map(this::asSeen)
            .orElse(this)
            .onRefusal(reason -> members.put("reason", reason));
    members.put(memberOf(action), calls.perform(reference, action, given));
    return members;
  }

  /**
   * One action on each of the {@code runs}, which are written as {@code reference:version}. One
   * that fails does not stop the rest.
   */
  Map<String, Object> actOnAll(String typed, Fields given) {
    // The CSV has an apostrophe before a reference or a version that starts with a hyphen.
    List<String> runs =
        Stream.of(given.word("runs").orElse("").replace("'", "").split("[\\s,]+", -1))
            .filter(run -> !run.isEmpty())
            .toList();
    require(
        !runs.isEmpty()
            && runs.size() <= MOST_AT_ONCE
            && runs.stream().allMatch(run -> run.matches("[\\w-]{43}:[\\w-]+")),
        "Give 1 to " + MOST_AT_ONCE + " runs, each as reference:version, between commas.");
    String action = actionOf(typed);
    require(
        !action.equals("forget-settled"),
        "A settled record is forgotten by itself, and not with others.");
    given.requireOnly(with(fieldsOf(action), "runs"));
    require(
        runs.size() == 1 || given.text("location") == null,
        "A location belongs to one run. Resolve them one by one, or leave it out.");
    List<Map<String, Object>> results = new ArrayList<>();
    StoreException outage = null;
    for (String run : runs) {
      String reference = run.substring(0, 43);
      Map<String, Object> result = new LinkedHashMap<>(Map.of("reference", reference));
      result.put(memberOf(action), false);
      try {
        require(
            outage != null || !action.equals("forget") || !hasFinishedStep(reference),
            "Its finished steps would run again. Cancel it, or forget it by itself.");
        result.putAll(
            outage == null
                ? asSeen(run.substring(44)).actOn(reference, action, given)
                : Map.of("reason", "It was not tried, as the store has failed."));
      } catch (IllegalArgumentException e) {
        result.put("reason", String.valueOf(e.getMessage()));
      } catch (StoreException e) {
        outage = e.kind() == StoreException.Kind.UNREADABLE ? null : e;
        result.put("reason", "The change may or may not have been made, because " + e.getMessage());
      }
      results.add(result);
    }
    return Map.of("results", results);
  }

  private boolean hasFinishedStep(String reference) {
    return find(reference).stream()
        .flatMap(run -> run.steps().stream())
        .anyMatch(StepStatus::isDone);
  }

  private boolean perform(String reference, String action, Fields given) {
    return switch (action) {
      case "resolve" -> resolve(reference, given);
      case "forget" -> forget(reference);
      case "forget-settled" -> forgetSettled(reference);
      case "erase" -> erase(reference);
      case "resume" -> resume(reference);
      case "cancel" -> cancel(reference);
      case "resolve-step" -> resolveStep(reference, stepOf(given), resultOf(given));
      default -> forgetStep(reference, stepOf(given));
    };
  }

  /**
   * With a {@code status} for a request's record, or with a {@code result} in JSON for an
   * operation's.
   */
  private boolean resolve(String reference, Fields given) {
    Integer status = given.number("status").orElse(null);
    require(
        status != null || given.text("result") != null,
        "Give a status for a request, or a result in JSON for an operation");
    if (status != null) {
      require(given.text("result") == null, "Give a status and a body, or a result, and not both.");
      String body = given.text("body");
      String type = body == null ? null : given.word("contentType").orElse("application/json");
      Charset charset = requireNonNullElse(HeaderValue.parse(type).charset(), UTF_8);
      require(
          body == null || charset.newEncoder().canEncode(body),
          "The body has characters that its charset lacks.");
      List<Map.Entry<String, String>> headers =
          given.word("location").map(location -> Map.entry("Location", location)).stream().toList();
      return resolveWith(
          reference,
          StoredResponse.plain(
              status, headers, type, body == null ? new byte[0] : body.getBytes(charset)));
    }
    byte[] json = requireJson(resultOf(given));
    // A record of format 1 does not say which kind it is.
    find(reference)
        .filter(run -> run.route().isPresent())
        .ifPresent(
            run -> {
              require(
                  run.isOperation(),
                  "This record is a request's. Give the status that its retries should get.");
              operator.requireResultOf(run.route().orElseThrow(), json);
            });
    return operator.resolve(reference, ResultCodec.ofJson(json));
  }

  private static RunFilter filterOf(Fields given) {
    RunFilter filter = given.word("q").map(RunFilter.all()::matching).orElse(RunFilter.all());
    filter = given.word("endpoint").map(filter::at).orElse(filter);
    filter = given.word("cause").map(filter::causedBy).orElse(filter);
    filter = given.time("since").map(filter::since).orElse(filter);
    return given.time("before").map(filter::before).orElse(filter);
  }

  private static String actionOf(String typed) {
    String action = typed.strip().toLowerCase(Locale.ROOT);
    require(
        ACTIONS.containsKey(action),
        "The actions are " + String.join(", ", new TreeSet<>(ACTIONS.keySet())));
    return action;
  }

  private static String memberOf(String action) {
    return requireNonNull(ACTIONS.get(action)).member();
  }

  private static List<String> fieldsOf(String action) {
    return requireNonNull(ACTIONS.get(action)).fields();
  }

  private static List<String> with(List<String> names, String... more) {
    return Stream.concat(names.stream(), Stream.of(more)).toList();
  }

  private static String stepOf(Fields given) {
    return Optional.ofNullable(given.text("step"))
        .orElseThrow(() -> new IllegalArgumentException("Give the name of the step as step"));
  }

  private static String resultOf(Fields given) {
    return given
        .word("result")
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Give the result as JSON in a string. For work that returns nothing it is"
                        + " \"null\"."));
  }
}
