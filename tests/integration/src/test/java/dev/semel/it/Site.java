package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static java.util.Objects.requireNonNullElse;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.servlet.IdempotencyFilterBuilder;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.MultipartConfigElement;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * A running application that counts its handler's runs. The guard is mapped for {@code REQUEST}
 * alone, behind a filter that signs in {@code X-User} and sets headers of its own.
 */
final class Site implements AutoCloseable {
  static final long UPLOAD_LIMIT = Long.getLong("upload.limit", 2 << 20);

  final int port;
  final IdempotencyFilter guard;

  /** Serves every path, with a multipart configuration under {@code /upload}. */
  volatile Handler handler;

  /** Serves forwards, includes and async dispatches. */
  volatile Handler view = Handler.CREATES;

  /** The request of each of the first runs, for the message of a failed count. */
  final Queue<String> served = new ArrayBlockingQueue<>(50);

  private final AtomicInteger runs = new AtomicInteger();
  private final AutoCloseable server;

  Site(Container container, IdempotencyFilter guard) {
    this(container, guard, Io.freePort(), EnumSet.of(DispatcherType.REQUEST));
  }

  /** Has its handler from the very first request. */
  Site(Container container, IdempotencyFilter guard, int port, Handler handler) {
    this(container, guard, port, EnumSet.of(DispatcherType.REQUEST), handler);
  }

  /** With no guard if that is null. */
  Site(Container container, IdempotencyFilter guard, int port, EnumSet<DispatcherType> dispatches) {
    this(container, guard, port, dispatches, Handler.CREATES);
  }

  private Site(
      Container container,
      IdempotencyFilter guard,
      int port,
      EnumSet<DispatcherType> dispatches,
      Handler handler) {
    this.handler = handler;
    this.guard = guard;
    this.port = port;
    server =
        Io.get(
            () ->
                container.start(
                    port,
                    (classes, context) -> {
                      add(
                          context.addFilter("front", (Filter) Site::front),
                          EnumSet.of(DispatcherType.REQUEST));
                      if (guard != null) {
                        add(context.addFilter("guard", guard), dispatches);
                      }
                      add(context, "/", this::serve);
                      add(context, "/upload/*", this::serve)
                          .setMultipartConfig(
                              new MultipartConfigElement(
                                  System.getProperty("java.io.tmpdir"),
                                  UPLOAD_LIMIT,
                                  2 * UPLOAD_LIMIT,
                                  0));
                      add(context, "/error", Site::errorPage);
                    }));
  }

  /** A builder with settings given as {@code name=value}. */
  static IdempotencyFilterBuilder settings(String... settings) {
    IdempotencyFilterBuilder builder = IdempotencyFilter.builder().shutdownWait(Duration.ZERO);
    Stream.of(settings)
        .map(setting -> setting.split("=", 2))
        .forEach(pair -> builder.set(pair[0], pair[1]));
    return builder;
  }

  /** A POST of JSON under a new key. */
  Http post() {
    return Http.post(port, "/orders").newKey();
  }

  int runs() {
    return runs.get();
  }

  /** Sends a request, and returns once the handler has begun on it. */
  CompletableFuture<Answer> begin(Http request) {
    int before = runs();
    CompletableFuture<Answer> answer = request.start();
    until(() -> runs() > before);
    return answer;
  }

  @Override
  public void close() {
    Io.get(
        () -> {
          server.close();
          return null;
        });
  }

  private void serve(HttpServletRequest request, HttpServletResponse response) throws Exception {
    if (request.getMethod().equals("OPTIONS")) {
      return;
    }
    if (request.getDispatcherType() == DispatcherType.REQUEST) {
      served.offer(request.getMethod() + " " + request.getRequestURI());
      runs.incrementAndGet();
      handler.handle(request, response);
    } else {
      view.handle(request, response);
    }
  }

  private static void errorPage(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    response.setContentType("text/html;charset=UTF-8");
    response
        .getWriter()
        .print("error page: " + request.getAttribute(RequestDispatcher.ERROR_MESSAGE));
  }

  private static void front(ServletRequest in, ServletResponse out, FilterChain chain)
      throws IOException, ServletException {
    var request = (HttpServletRequest) in;
    if (request.getHeader("Origin") != null) {
      ((HttpServletResponse) out)
          .addHeader("Access-Control-Allow-Origin", request.getHeader("Origin"));
      ((HttpServletResponse) out).addHeader("Vary", "Origin");
    }
    switch (requireNonNullElse(request.getHeader("X-Peek"), "")) {
      case "parameters" -> request.getParameter("_csrf");
      case "body" -> request.getInputStream().readAllBytes();
      default -> {}
    }
    // No rule takes the second for a header that names a person.
    String user = request.getHeader(request.getHeader("X-User") != null ? "X-User" : "X-Printed");
    chain.doFilter(
        user == null
            ? Wrappers.around(request)
            : new HttpServletRequestWrapper(request) {
              @Override
              public Principal getUserPrincipal() {
                return () -> user;
              }
            },
        out);
  }

  private static void add(FilterRegistration.Dynamic filter, EnumSet<DispatcherType> dispatches) {
    filter.setAsyncSupported(true);
    filter.addMappingForUrlPatterns(
        dispatches, true, "/orders/*", "/refunds", "/upload/*", "/view", "/error");
  }

  private static ServletRegistration.Dynamic add(
      ServletContext context, String path, Handler handler) {
    ServletRegistration.Dynamic servlet =
        context.addServlet(
            path,
            new HttpServlet() {
              @Override
              protected void service(HttpServletRequest request, HttpServletResponse response)
                  throws IOException, ServletException {
                try {
                  handler.handle(request, response);
                } catch (IOException | ServletException | RuntimeException e) {
                  throw e;
                } catch (Exception e) {
                  throw new ServletException(e);
                }
              }
            });
    servlet.setAsyncSupported(true);
    servlet.addMapping(path);
    return servlet;
  }
}
