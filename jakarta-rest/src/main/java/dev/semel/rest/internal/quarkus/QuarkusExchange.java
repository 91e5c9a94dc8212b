package dev.semel.rest.internal.quarkus;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.http.StoredResponse;
import dev.semel.rest.internal.GuardedRun;
import dev.semel.rest.internal.Handler;
import dev.semel.rest.internal.Heads;
import dev.semel.rest.internal.Passage;
import dev.semel.rest.internal.Recorder;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jboss.resteasy.reactive.RestResponse;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.core.ServerSerialisers;
import org.jboss.resteasy.reactive.server.spi.ServerHttpResponse;
import org.jspecify.annotations.Nullable;

/** The response of a request that has a run, or an answer of Semel's. */
final class QuarkusExchange implements Recorder.Client {
  private static final String PROPERTY = QuarkusExchange.class.getName();

  private final ResteasyReactiveRequestContext context;
  private final Passage passage;
  private final Handler handler;

  /** What was set in front of Semel, such as CORS headers, and is set again for a replay. */
  private final Map<String, List<String>> outerHeaders;

  /** Takes an answer's place while the application's filters add their headers. */
  private final Response placeholder;

  private volatile boolean answerStands;

  /** What the client gets in place of an exception that nothing has mapped. */
  private volatile @Nullable StoredResponse problem;

  private volatile @Nullable OutputStream filtersStream;

  private QuarkusExchange(
      ResteasyReactiveRequestContext context, Passage passage, Handler handler) {
    this.context = context;
    this.passage = passage;
    this.handler = handler;
    outerHeaders = headersOnWire();
    StoredResponse answer = passage.answer();
    placeholder = Response.status(answer == null ? 204 : answer.status()).build();
  }

  static QuarkusExchange attachTo(
      ResteasyReactiveRequestContext context, Passage passage, Handler handler) {
    var exchange = new QuarkusExchange(context, passage, handler);
    context.setProperty(PROPERTY, exchange);
    return exchange;
  }

  static @Nullable QuarkusExchange of(@Nullable ResteasyReactiveRequestContext context) {
    return context == null ? null : (QuarkusExchange) context.getProperty(PROPERTY);
  }

  Response placeholder() {
    return placeholder;
  }

  /** The run, if this is the call of its resource method and not of another bean. */
  @Nullable GuardedRun runFor(Object target, Method method) {
    if (!handler.type().isInstance(target)
        || !method.getName().equals(handler.method().getName())) {
      return null;
    }
    if (passage.answer() != null) {
      throw new IllegalStateException("This request is a duplicate, so its method must not run");
    }
    return passage.run();
  }

  /** Ends the run on an exception. True if a problem is sent in its place. This blocks. */
  boolean answersInPlaceOf(Throwable thrown) {
    StoredResponse instead = requireNonNull(passage.run()).escaped(thrown).orElse(null);
    if (instead == null || wire().headWritten()) {
      return false;
    }
    problem = instead;
    context.setResult(Response.status(instead.status()).build());
    return true;
  }

  /** A response is about to meet the application's filters. */
  @SuppressWarnings("ReferenceEquality") // A late check that fails leaves another response.
  void responded(ContainerResponseContext response) {
    answerStands = context.getThrowable() == null && context.getResult() == placeholder;
    GuardedRun run = passage.run();
    if (run != null) {
      if (context.getThrowable() != null) {
        run.threw(context.getThrowable());
      }
      run.responded(response, other -> other instanceof RestResponse<?> own ? own.getStatus() : 0);
    }
  }

  /** The response has passed them all. This blocks. */
  void filtered(ContainerResponseContext response) throws IOException {
    GuardedRun run = passage.run();
    StoredResponse answer = answerStands ? passage.answer() : problem;
    if (answer != null) {
      setResponse(answer, response.getStringHeaders());
    } else if (run == null || run.hasEnded()) {
      return;
    } else if (wire().headWritten()) {
      run.cutOff();
    } else if (response.hasEntity()) {
      filtersStream = context.getOutputStream();
      BodyWriter.install(context, run, this);
    } else {
      Map<String, List<String>> before = headersOnWire();
      ServerSerialisers.encodeResponseHeaders(context);
      Map<String, List<String>> head = head();
      head.remove("Content-Type");
      setHeadersOnWire(before);
      run.answered(status(), head)
          .ifPresent(problem -> setResponse(problem, response.getStringHeaders()));
    }
  }

  @Override
  public int status() {
    return context.getResponse().get().getStatus();
  }

  @Override
  public Map<String, List<String>> head() {
    Map<String, List<String>> head = headersOnWire();
    outerHeaders.forEach(
        (name, values) ->
            values.forEach(value -> head.getOrDefault(name, new ArrayList<>()).remove(value)));
    head.values().removeIf(List::isEmpty);
    return head;
  }

  @Override
  public OutputStream open(long length) {
    OutputStream wrapped = filtersStream;
    return wrapped != null ? wrapped : wire().createResponseOutputStream();
  }

  @Override
  public void replace(StoredResponse problem) {
    Map<String, List<String>> head = Heads.copyOf(outerHeaders);
    head.putAll(Heads.merge(problem, head()));
    setHeadersOnWire(head);
    wire().setStatusCode(problem.status()).end(problem.body());
  }

  /** Takes back the headers of a response that has failed before any of it was sent. */
  void resetHead() {
    setHeadersOnWire(outerHeaders);
  }

  /** Has these very bytes sent, which no interceptor changes a second time. */
  private void setResponse(StoredResponse stored, Map<String, List<String>> freshHeaders) {
    context.setResult(Heads.responseOf(stored, freshHeaders));
    context.setEntityWriter(
        (same, entity) -> {
          ServerSerialisers.encodeResponseHeaders(context);
          OutputStream wrapped = context.getOutputStream();
          if (wrapped == null) {
            wire().end(stored.body());
          } else {
            wrapped.write(stored.body());
            wrapped.close();
          }
        });
  }

  private ServerHttpResponse wire() {
    return context.serverResponse();
  }

  private Map<String, List<String>> headersOnWire() {
    Map<String, List<String>> head = Heads.copyOf(Map.of());
    wire()
        .getAllResponseHeaders()
        .forEach(
            line ->
                head.computeIfAbsent(line.getKey(), name -> new ArrayList<>())
                    .add(line.getValue()));
    return head;
  }

  private void setHeadersOnWire(Map<String, List<String>> head) {
    headersOnWire().keySet().forEach(wire()::removeResponseHeader);
    head.forEach((name, values) -> values.forEach(value -> wire().addResponseHeader(name, value)));
  }
}
