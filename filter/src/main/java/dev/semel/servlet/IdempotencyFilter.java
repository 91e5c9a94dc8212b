package dev.semel.servlet;

import dev.semel.Attempt;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.servlet.internal.Guard;
import dev.semel.servlet.internal.Hooks;
import dev.semel.servlet.internal.container.Containers;
import dev.semel.servlet.internal.container.TomcatBodyCopy;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs the handler of a write at most once for one caller and one key, and gives each retry the
 * first response or the reason that it cannot.
 *
 * <p>Register it behind the filters that authenticate or set the request's charset, and mark it as
 * supporting async. In {@code web.xml} its settings are init parameters, in which <code>${NAME}
 * </code> stands for an environment variable. In code, use {@link #builder}.
 *
 * <p>An application that sets no {@code namespace} leaves its context path in the store, or at the
 * root its display name. Another that finds a different one there does not start.
 *
 * <p>The filter reads the request's body before the handler begins, and holds the response back
 * until it is recorded. A handler can tell so in these ways:
 *
 * <ul>
 *   <li><b>Flushing.</b> A flush does not reach the client early. The response may thus be framed
 *       differently, by length or in chunks, which can change the {@code Vary} header that a
 *       compressor adds.
 *   <li><b>Commit.</b> {@code isCommitted()} turns true when about the container's buffer size has
 *       been written, or twice that through a writer. Writes after a close, or past a declared
 *       length, are dropped.
 *   <li><b>Undertow.</b> A replay's {@code Content-Type} may have a space before {@code charset}.
 *       Once the response is committed, {@code reset()} always throws and {@code resetBuffer()} is
 *       always ignored.
 *   <li><b>Forms.</b> The handler can read both the parameters and the raw body. A field with a
 *       broken {@code %} escape is skipped. A filter in front may read or change parameters. If its
 *       wrapper reads them through a field of its own, and not through {@code super}, the handler
 *       gets no raw body.
 *   <li><b>Multipart.</b> A servlet with a multipart configuration gets the parts, under its own
 *       limits, and for {@code multipart/form-data} no raw stream. One with no such configuration
 *       gets the raw stream. Only Tomcat parses other multipart types, and there the handler can
 *       read both.
 *   <li><b>Non-blocking I/O.</b> Both streams are always ready.
 *   <li><b>Async.</b> {@code complete()} and {@code close()} do not wait for the store. The filter
 *       adds its own mapping for {@code ASYNC} dispatches. If a dispatch goes to a path outside the
 *       filter's mapping, the response is recorded just after it is sent, so a very quick retry may
 *       get 409.
 * </ul>
 */
public final class IdempotencyFilter implements Filter {
  private volatile @Nullable Guard guard;

  /** Makes a filter that takes its settings from init parameters. */
  public IdempotencyFilter() {}

  IdempotencyFilter(Guard guard) {
    this.guard = guard;
  }

  /** Starts a filter whose settings are given in code. */
  public static IdempotencyFilterBuilder builder() {
    return new IdempotencyFilterBuilder(new Config());
  }

  /**
   * The run that a request is part of. Empty if the request is not guarded, or has no key. It is
   * also the request attribute {@code dev.semel.Attempt}.
   */
  public static Optional<Attempt> attempt(ServletRequest request) {
    return Optional.ofNullable((Attempt) request.getAttribute(Attempt.class.getName()));
  }

  /**
   * The calls for operators. They are also the servlet context attribute {@code
   * dev.semel.servlet.Records}.
   *
   * @throws IllegalStateException if the container has not yet initialised this filter
   */
  public Records records() {
    return started().records();
  }

  /**
   * Reads the init parameters and opens the store, unless a builder has made this filter.
   *
   * @throws ServletException if a setting is unknown or wrong, or the store refuses its password
   */
  @Override
  public void init(FilterConfig filterConfig) throws ServletException {
    try {
      Containers.requireGuardable(filterConfig.getServletContext());
      TomcatBodyCopy.check(filterConfig.getServletContext());
      if (guard == null) {
        guard = Guard.open(InitParameters.read(filterConfig, System::getenv), new Hooks());
      } else if (filterConfig.getInitParameterNames().hasMoreElements()) {
        throw new SettingException(
            "A filter from the builder takes no init parameters. Give them to the builder.");
      }
      started().engine().serve(Containers.applicationOf(filterConfig.getServletContext()));
    } catch (SettingException e) {
      throw new ServletException(e.getMessage(), e);
    }
    filterConfig.getServletContext().setAttribute(Records.class.getName(), records());
    Containers.mapForAsyncDispatch(filterConfig);
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (request instanceof HttpServletRequest http
        && response instanceof HttpServletResponse reply) {
      started().filter(http, reply, chain);
    } else {
      chain.doFilter(request, response);
    }
  }

  /** Waits up to {@code shutdown-wait} for runs to be recorded, and closes what it opened. */
  @Override
  public void destroy() {
    Guard open = guard;
    if (open != null) {
      open.engine().close();
    }
  }

  private Guard started() {
    Guard open = guard;
    if (open == null) {
      throw new IllegalStateException("The container has not called init on this filter");
    }
    return open;
  }
}
