package dev.semel.spring.internal.operators;

import dev.semel.RecordPage;
import dev.semel.RecordStatus;
import dev.semel.StepStatus;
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
    members.put("derivedKey", run.derivedKey());
    run.startedAt().ifPresent(start -> members.put("startedAt", start.toString()));
    run.cause().ifPresent(cause -> members.put("cause", cause));
    run.traceId().ifPresent(trace -> members.put("traceId", trace));
    if (run.isResumable()) {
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
}
