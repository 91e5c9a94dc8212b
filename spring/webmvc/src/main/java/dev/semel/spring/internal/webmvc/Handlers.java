package dev.semel.spring.internal.webmvc;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.web.ErrorResponse;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerExecutionChain;
import org.springframework.web.util.ServletRequestPathUtils;

/**
 * Finds the handler that the dispatcher servlet will choose, and leaves no trace on the request.
 */
record Handlers(Mappings mappings) {
  private static final String REMEMBERED = Handlers.class.getName();

  /** A forward changes the path, and so the handler. */
  private record Remembered(
      String uri, HandlerExecutionChain chain, Map<String, @Nullable Object> attributes) {}

  /** The request has the attributes of the match, such as the path variables. */
  record Match(HandlerExecutionChain chain, ScratchRequest request) {
    /** Spares a guarded request the search for its replay's checks. */
    void rememberIn(HttpServletRequest real) {
      real.setAttribute(
          REMEMBERED, new Remembered(real.getRequestURI(), chain, request.attributes));
    }

    @Nullable HandlerMethod handler() {
      return chain.getHandler() instanceof HandlerMethod method ? method : null;
    }
  }

  @Nullable Match find(HttpServletRequest request) {
    var scratch = new ScratchRequest(request);
    if (request.getAttribute(REMEMBERED) instanceof Remembered known
        && known.uri().equals(request.getRequestURI())) {
      scratch.attributes.putAll(known.attributes());
      return new Match(known.chain(), scratch);
    }
    ServletRequestPathUtils.parseAndCache(scratch);
    try {
      HandlerExecutionChain chain = mappings.find(scratch);
      return chain == null ? null : new Match(chain, scratch);
    } catch (Exception e) {
      // The dispatcher servlet will refuse these too. Anything else must not pass unguarded.
      if (e instanceof ErrorResponse) {
        return null;
      }
      throw e instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e);
    }
  }

  /** Keeps the attributes that are set on it to itself. */
  static final class ScratchRequest extends HttpServletRequestWrapper {
    private final Map<String, @Nullable Object> attributes = new HashMap<>();

    ScratchRequest(HttpServletRequest request) {
      super(request);
    }

    @Override
    public @Nullable Object getAttribute(String name) {
      return attributes.containsKey(name) ? attributes.get(name) : super.getAttribute(name);
    }

    @Override
    public void setAttribute(String name, @Nullable Object value) {
      attributes.put(name, value);
    }

    @Override
    public void removeAttribute(String name) {
      attributes.put(name, null);
    }
  }
}
