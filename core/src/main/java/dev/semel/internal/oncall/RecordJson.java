package dev.semel.internal.oncall;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.semel.RecordPage;
import dev.semel.RecordStatus;
import dev.semel.StepStatus;
import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.http.StoredResponse;
import dev.semel.store.StoredRecord;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Records as the endpoint shows them. Plain maps look the same under any application's mapper. */
final class RecordJson {
  private RecordJson() {}

  static Map<String, Object> of(RecordPage page) {
    Map<String, Object> members = new LinkedHashMap<>();
    members.put("records", page.records().stream().map(RecordJson::of).toList());
    page.next().ifPresent(next -> members.put("next", next));
    return members;
  }

  static Map<String, Object> of(RecordStatus run) {
    Map<String, Object> members = new LinkedHashMap<>();
    members.put("reference", run.reference());
    members.put("state", run.state().name().toLowerCase(Locale.ROOT));
    run.route().ifPresent(name -> members.put(run.isOperation() ? "operation" : "route", name));
    run.endpoint().ifPresent(endpoint -> members.put("endpoint", endpoint));
    members.put("version", run.version());
    members.put("derivedKey", run.derivedKey());
    run.startedAt().ifPresent(start -> members.put("startedAt", start.toString()));
    run.cause().ifPresent(cause -> members.put("cause", cause));
    run.traceId().ifPresent(trace -> members.put("traceId", trace));
    if (run.state() == StoredRecord.State.COMPLETED) {
      members.put("hasResult", run.hasResult());
    }
    if (run.isResumable()) {
      run.failedStep().ifPresent(step -> members.put("failedStep", step));
      run.exception().ifPresent(type -> members.put("exception", type));
      members.put("tries", run.tries());
      run.nextTry().ifPresent(time -> members.put("nextTry", time.toString()));
      members.put("resumesByItself", run.resumesByItself());
      members.put("steps", run.steps().stream().map(RecordJson::of).toList());
    }
    return members;
  }

  private static Map<String, Object> of(StepStatus step) {
    Map<String, Object> members = new LinkedHashMap<>();
    members.put("name", step.name());
    members.put("key", step.key());
    members.put(
        "state",
        step.isDone()
            ? "done"
            : step.isInDoubt() ? "in-doubt" : step.isStarted() ? "started" : "given-up");
    return members;
  }

  /** The members that would resolve a request with this response. */
  static Map<String, Object> of(StoredResponse response) {
    Map<String, Object> members = new LinkedHashMap<>(Map.of("status", response.status()));
    response.headers().stream()
        .filter(header -> header.name().equalsIgnoreCase("Location"))
        .forEach(header -> members.put("location", String.valueOf(header.value())));
    if (response.contentType() != null) {
      members.put("contentType", response.contentType());
      members.put(
          "body",
          new String(
              response.body(),
              requireNonNullElse(HeaderValue.parse(response.contentType()).charset(), UTF_8)));
    }
    return members;
  }
}
