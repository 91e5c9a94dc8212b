package dev.semel.rig;

import static dev.semel.rig.Wait.until;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * A browser's tab, driven with real mouse and keyboard input. It speaks WebDriver BiDi itself,
 * because Selenium needs geckodriver for Firefox, and Debian has none.
 */
public final class Tab implements AutoCloseable {
  public static final String TAB = "\uE004";
  public static final String ENTER = "\uE007";
  public static final String ESCAPE = "\uE00C";

  private static final ObjectMapper JSON = new ObjectMapper();

  private final BlockingQueue<JsonNode> replies = new LinkedBlockingQueue<>();
  private final List<String> errors = new CopyOnWriteArrayList<>();
  private final Runnable quit;
  private final WebSocket socket;
  private final String context;
  private int lastId;

  Tab(String url, boolean hasSession, Runnable quit) {
    this.quit = quit;
    socket =
        HttpClient.newHttpClient()
            .newWebSocketBuilder()
            .buildAsync(URI.create(url), new Receiver())
            .join();
    if (!hasSession) {
      call("session.new", Map.of("capabilities", Map.of()));
    }
    call("session.subscribe", Map.of("events", List.of("log.entryAdded")));
    context = call("browsingContext.create", Map.of("type", "tab")).path("context").asText();
  }

  public void open(String url) {
    call("browsingContext.navigate", Map.of("context", context, "url", url, "wait", "complete"));
  }

  public void resize(int width, int height) {
    call(
        "browsingContext.setViewport",
        Map.of("context", context, "viewport", Map.of("width", width, "height", height)));
  }

  /** The value of a JavaScript expression, as text. */
  public String eval(String expression) {
    JsonNode result =
        call(
            "script.evaluate",
            Map.of(
                "expression",
                "Promise.resolve(" + expression + ").then(String)",
                "target",
                Map.of("context", context),
                "awaitPromise",
                true));
    if (result.has("exceptionDetails")) {
      throw new AssertionError(expression + ": " + result.at("/exceptionDetails/text"));
    }
    return result.at("/result/value").asText();
  }

  /** What a person can read in the elements that match, a line for each. */
  public String text(String selector) {
    return eval(shown(selector) + ".map(each => each.innerText).join('\\n')");
  }

  public String awaitText(String selector, String part) {
    return until(() -> text(selector), text -> text.contains(part));
  }

  /** The id of the element that has the focus, or else its name or tag. */
  public String focused() {
    return eval("(each => each.id || each.name || each.localName)(document.activeElement)");
  }

  public void click(String selector) {
    click(selector, 1, 0);
  }

  /** Presses the mouse button that many times, with pauses between. */
  public void click(String selector, int times, int millisApart) {
    until(() -> !eval(shown(selector) + ".length").equals("0"));
    String[] centre =
        eval("""
        (each => {
          each.scrollIntoView({block: 'nearest'});
          const {x, y, width, height} = each.getBoundingClientRect();
          return [x + width / 2, y + height / 2].map(Math.round);
        })\
        """
                + "("
                + shown(selector)
                + "[0])")
            .split(",", -1);
    List<Map<String, ?>> actions = new ArrayList<>();
    actions.add(
        Map.of("type", "pointerMove", "x", Long.valueOf(centre[0]), "y", Long.valueOf(centre[1])));
    for (int i = 0; i < times; i++) {
      actions.add(Map.of("type", "pause", "duration", i == 0 ? 0 : millisApart));
      actions.add(Map.of("type", "pointerDown", "button", 0));
      actions.add(Map.of("type", "pointerUp", "button", 0));
    }
    perform("pointer", actions);
  }

  /** Presses a key for each character. */
  public void type(String keys) {
    List<Map<String, ?>> actions = new ArrayList<>();
    for (String key : keys.codePoints().mapToObj(Character::toString).toList()) {
      actions.add(Map.of("type", "keyDown", "value", key));
      actions.add(Map.of("type", "keyUp", "value", key));
    }
    perform("key", actions);
  }

  /** Presses Tab until the focus is on the element with this id or name. */
  public void tabTo(String id) {
    for (int presses = 0; !focused().equals(id); presses++) {
      if (presses == 100) {
        throw new AssertionError("The keyboard does not reach " + id);
      }
      type(TAB);
    }
  }

  /** Saves what is in view under {@code target}, for a person to look at. */
  public void screenshot(String name) {
    String png =
        call("browsingContext.captureScreenshot", Map.of("context", context)).path("data").asText();
    Io.get(() -> Files.write(Path.of("target", name + ".png"), Base64.getDecoder().decode(png)));
  }

  /** The exceptions that the pages' scripts have not caught. */
  public List<String> scriptErrors() {
    return List.copyOf(errors);
  }

  @Override
  public void close() {
    socket.abort();
    quit.run();
  }

  private static String shown(String selector) {
    return "[...document.querySelectorAll("
        + JSON.getNodeFactory().textNode(selector)
        + ")].filter(each => each.checkVisibility())";
  }

  private void perform(String device, List<Map<String, ?>> actions) {
    call(
        "input.performActions",
        Map.of(
            "context",
            context,
            "actions",
            List.of(Map.of("type", device, "id", device, "actions", actions))));
  }

  /** Chromium refuses a script while one page makes way for the next, and it is sent again. */
  private JsonNode call(String method, Map<String, ?> parameters) {
    JsonNode reply =
        until(
            Duration.ofMinutes(2),
            () -> send(method, parameters),
            each ->
                !(method.equals("script.evaluate")
                    && each.has("error")
                    && each.path("message").asText().matches("(?is).*(context|navigated).*")));
    if (reply.has("error")) {
      throw new AssertionError(method + " failed: " + reply.path("message").asText());
    }
    return reply.path("result");
  }

  private JsonNode send(String method, Map<String, ?> parameters) {
    JsonNode command =
        JSON.valueToTree(Map.of("id", ++lastId, "method", method, "params", parameters));
    socket.sendText(command.toString(), true).join();
    return Io.get(() -> requireNonNull(replies.poll(90, SECONDS), method + " got no reply"));
  }

  private final class Receiver implements WebSocket.Listener {
    private final StringBuilder parts = new StringBuilder();

    @Override
    public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
      parts.append(part);
      if (last) {
        JsonNode message = Io.get(() -> JSON.readTree(parts.toString()));
        parts.setLength(0);
        if (message.has("id")) {
          replies.add(message);
        } else if (message.at("/params/type").asText().equals("javascript")) {
          errors.add(message.at("/params/text").asText());
        }
      }
      from.request(1);
      return CompletableFuture.completedFuture(true);
    }
  }
}
