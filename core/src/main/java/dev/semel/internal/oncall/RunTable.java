package dev.semel.internal.oncall;

import dev.semel.RecordStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Unsettled runs as CSV, to check against a provider's report. */
final class RunTable {
  private static final List<String> COLUMNS =
      List.of(
          "reference",
          "derivedKey",
          "startedAt",
          "endpoint",
          "route",
          "operation",
          "state",
          "cause",
          "traceId",
          "failedStep",
          "exception",
          "stepKeys",
          "version");

  private final StringBuilder text = new StringBuilder(String.join(",", COLUMNS)).append("\r\n");

  void add(RecordStatus run) {
    Map<String, Object> cells = new HashMap<>(RecordJson.of(run));
    cells.put(
        "stepKeys",
        run.steps().stream()
            .map(step -> step.name() + "=" + step.key())
            .collect(Collectors.joining(" ")));
    text.append(
            COLUMNS.stream()
                .map(column -> cell(String.valueOf(cells.getOrDefault(column, ""))))
                .collect(Collectors.joining(",")))
        .append("\r\n");
  }

  /**
   * A spreadsheet takes a cell that starts with one of these signs for a formula. The API ignores
   * the apostrophe.
   */
  private static String cell(String value) {
    String plain = value.matches("(?s)\\s*[=+@-].*") ? "'" + value : value;
    return plain.matches("(?s).*[\",;\\t\\r\\n].*")
        ? '"' + plain.replace("\"", "\"\"") + '"'
        : plain;
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
