package dev.semel.demo;

import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;

/** Creates an item for each POST that reaches it, and lists what it has created. */
class CollectionServlet extends HttpServlet {
  private final Map<String, Map<String, Object>> items = new LinkedHashMap<>();
  private final Function<Fields, Map<String, Object>> reader;

  CollectionServlet(Function<Fields, Map<String, Object>> reader) {
    this.reader = reader;
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    if (!id(request).isEmpty()) {
      response.sendError(HttpServletResponse.SC_METHOD_NOT_ALLOWED);
      return;
    }
    String id = UUID.randomUUID().toString();
    Map<String, Object> item;
    try {
      item = add(id, reader.apply(Fields.of(request)));
    } catch (Fields.Invalid e) {
      Responses.invalid(request, response, e);
      return;
    }
    created(request);
    response.setHeader("Location", request.getServletPath().replace("/unguarded", "") + "/" + id);
    Responses.json(response, 201, item);
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    Object found;
    synchronized (items) {
      found = id(request).isEmpty() ? List.copyOf(items.values()) : items.get(id(request));
    }
    if (found == null) {
      Responses.problem(
          response, 404, "not-found", "Not found", "This process has made nothing with that id.");
    } else {
      Responses.fromMemory(response, found);
    }
  }

  /** Creates an item, unless there is one with this id. */
  final Map<String, Object> add(String id, Map<String, Object> members) {
    Map<String, Object> item = new LinkedHashMap<>(Map.of("id", id));
    item.putAll(new TreeMap<>(members));
    synchronized (items) {
      return items.computeIfAbsent(id, unused -> item);
    }
  }

  /** Runs between the side effect and the response. */
  void created(HttpServletRequest request) {}

  private static String id(HttpServletRequest request) {
    return requireNonNullElse(request.getPathInfo(), "/").substring(1);
  }
}
