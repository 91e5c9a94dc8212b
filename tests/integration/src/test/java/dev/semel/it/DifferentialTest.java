package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Tier;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Random sequences of response calls must come out alike without the filter, with it, and replayed.
 */
@Tag(Tier.QUICK)
class DifferentialTest extends ContainerTest {
  private interface Call {
    void on(HttpServletResponse response) throws IOException;
  }

  private record Step(String name, Call call) {
    @Override
    public String toString() {
      return name;
    }
  }

  private static final List<Step> STEPS =
      List.of(
          new Step("status 201", r -> r.setStatus(201)),
          new Step("status 404", r -> r.setStatus(404)),
          new Step("set A", r -> r.setHeader("X-A", "1, 2")),
          new Step("add a", r -> r.addHeader("x-a", "3")),
          new Step("set A null", r -> r.setHeader("X-A", null)),
          new Step("add A null", r -> r.addHeader("X-A", null)),
          new Step("add int", r -> r.addIntHeader("X-B", 4)),
          new Step("set date", r -> r.setDateHeader("X-B", 1_000_000_000_000L)),
          new Step("type json", r -> r.setContentType("application/json")),
          new Step("type utf-8", r -> r.setContentType("text/plain; charset=utf-8")),
          new Step("type by header", r -> r.setHeader("content-TYPE", "text/html")),
          new Step("type null", r -> r.setContentType(null)),
          new Step("charset", r -> r.setCharacterEncoding("windows-1252")),
          new Step("locale", r -> r.setLocale(Locale.forLanguageTag("pt-BR"))),
          new Step("bytes", r -> r.getOutputStream().write(new byte[] {0, -1, 10})),
          new Step("print", r -> r.getOutputStream().print("é")),
          new Step("many bytes", r -> r.getOutputStream().write(new byte[100_000])),
          new Step("text", r -> r.getWriter().print("São €")),
          new Step("much text", r -> r.getWriter().print("ã".repeat(100_000))),
          new Step("flush", HttpServletResponse::flushBuffer),
          new Step("reset", HttpServletResponse::reset),
          new Step("reset buffer", HttpServletResponse::resetBuffer));

  /** Containers differ in what they do with calls after these, so nothing follows them. */
  private static final List<Step> LAST_STEPS =
      List.of(
          new Step("return", r -> {}),
          new Step("return", r -> {}),
          new Step("close stream", r -> r.getOutputStream().close()),
          new Step("close writer", r -> r.getWriter().close()),
          new Step("error", r -> r.sendError(402, "declined")),
          new Step("redirect", r -> r.sendRedirect("/there")));

  @Test
  void randomCallsAgree() {
    List<String> differences = new ArrayList<>();
    for (int seed = 0; seed < Integer.getInteger("sequences", 300); seed++) {
      var random = new Random(seed * 7919L);
      List<Step> steps =
          Stream.concat(
                  random.ints(random.nextInt(9), 0, STEPS.size()).mapToObj(STEPS::get),
                  Stream.of(random).map(r -> LAST_STEPS.get(r.nextInt(LAST_STEPS.size()))))
              .toList();
      String difference = difference(steps);
      if (!difference.isEmpty()) {
        differences.add("seed " + seed + " " + steps + " " + difference);
      }
    }
    assertThat(String.join("\n", differences)).isEmpty();
  }

  private String difference(List<Step> steps) {
    Queue<List<String>> traces = new ConcurrentLinkedQueue<>();
    try {
      agree((request, response) -> traces.add(play(steps, response)), NO_BODY);
      until(() -> traces.size() == 2);
      assertThat(traces.remove())
          .as("what the handler saw without the filter")
          .isEqualTo(traces.remove());
      return "";
    } catch (AssertionError e) {
      return e.getMessage().replaceAll("\\s+", " ");
    }
  }

  private List<String> play(List<Step> steps, HttpServletResponse response) throws IOException {
    List<String> trace = new ArrayList<>();
    for (Step step : steps) {
      if (container == Container.UNDERTOW
          && step.name().startsWith("reset")
          && response.isCommitted()) {
        // Undertow refuses this, ignores it or does half of it, by how the bytes happened to be
        // written.
        continue;
      }
      try {
        step.call().on(response);
        trace.add(
            LAST_STEPS.contains(step)
                ? "ended"
                : response.getStatus() + (response.isCommitted() ? " committed" : ""));
      } catch (IllegalStateException e) {
        trace.add("refused");
      }
    }
    return trace;
  }
}
