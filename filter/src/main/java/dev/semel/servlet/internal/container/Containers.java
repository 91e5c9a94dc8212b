package dev.semel.servlet.internal.container;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.settings.SettingException;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import java.nio.charset.Charset;
import java.util.EnumSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The few places where the filter must know one container from another. */
public final class Containers {
  private static final Logger log = LoggerFactory.getLogger(Containers.class);
  private static final String QUARKUS_REST =
      "io/quarkus/resteasy/reactive/server/runtime/ResteasyReactiveRecorder.class";

  private Containers() {}

  /**
   * Throws {@link SettingException} where the filter would start, and then not keep its promise.
   */
  public static void requireGuardable(ServletContext context) {
    if (context.getMajorVersion() == 5) {
      throw new SettingException(
          "IdempotencyFilter needs Servlet 6.0 or later, and this server has Servlet 5. Use Tomcat"
              + " 10.1, Jetty 12 or Dropwizard 5.");
    }
    if (isUndertow(context)
        && Containers.class.getClassLoader().getResource(QUARKUS_REST) != null) {
      throw new SettingException(
          "Quarkus REST passes no servlet filter, so IdempotencyFilter would not guard its"
              + " resources. Remove the filter, and add the dependency"
              + " dev.semel:semel-jakarta-rest.");
    }
  }

  /**
   * Whether Jersey or Javalin has this request. Each times an async response out by itself, unseen
   * by the container.
   */
  public static boolean timesOutUnseen(HttpServletRequest request) {
    String name = request.getHttpServletMapping().getServletName();
    ServletRegistration servlet =
        name == null ? null : request.getServletContext().getServletRegistration(name);
    return servlet != null
        && String.valueOf(servlet.getClassName()).matches(".*\\.(jersey|javalin)\\..*");
  }

  /**
   * Maps the filter for async dispatches too. Only there can it record a dispatched response before
   * the container ends it; without that, the record follows the response by a moment.
   */
  public static void mapForAsyncDispatch(FilterConfig config) {
    try {
      FilterRegistration self =
          config.getServletContext().getFilterRegistration(config.getFilterName());
      if (self == null) {
        return;
      }
      String[] patterns = self.getUrlPatternMappings().stream().distinct().toArray(String[]::new);
      String[] servlets = self.getServletNameMappings().stream().distinct().toArray(String[]::new);
      if (patterns.length > 0) {
        self.addMappingForUrlPatterns(EnumSet.of(DispatcherType.ASYNC), false, patterns);
      }
      if (servlets.length > 0) {
        self.addMappingForServletNames(EnumSet.of(DispatcherType.ASYNC), false, servlets);
      }
    } catch (IllegalStateException | UnsupportedOperationException tooLate) {
      log.debug("The container takes no more mappings", tooLate);
    }
  }

  /**
   * Undertow ends a writer's lines with CRLF, and mostly ignores {@code resetBuffer} after the
   * commit.
   */
  public static boolean isUndertow(ServletContext context) {
    return context.getClass().getName().startsWith("io.undertow.");
  }

  /** Whether the container made this wrapper, as it does for a forward. */
  public static boolean isContainers(ServletRequest wrapper) {
    String type = wrapper.getClass().getName();
    return type.startsWith("org.apache.catalina.core.")
        || type.startsWith("org.eclipse.jetty.")
        || type.startsWith("io.undertow.");
  }

  /** Whether {@code sendError} sends this status ahead of the response, and ends nothing. */
  public static boolean sendsAhead(int status, ServletContext context) {
    return status == 103 ? !isUndertow(context) : status == 102 && isJetty(context);
  }

  /** The charset of a form that names none. */
  public static Charset formCharset(ServletContext context) {
    return isJetty(context) ? UTF_8 : ISO_8859_1;
  }

  /** Jetty prints text to the stream in the response's charset, and others in Latin-1. */
  public static boolean isJetty(ServletContext context) {
    return context.getServerInfo().regionMatches(true, 0, "jetty", 0, 5);
  }

  /**
   * Whether the caller of {@code getResponse()} is Tomcat at the end of a forward. There it unwraps
   * the response and suspends it, which would swallow the bytes that are still held. If it finds
   * nothing underneath it closes the wrapper instead, as other containers do.
   */
  public static boolean isTomcatEndingForward() {
    return isCalledByForward(
        "org.apache.catalina.core.ApplicationDispatcher", Set.of("getResponse"));
  }

  /**
   * Whether the caller of {@code getAttribute} is Jetty at the start of a forward. It asks for its
   * channel, and clears the output there without a word to any wrapper.
   */
  public static boolean isJettyStartingForward(String attribute) {
    return attribute.endsWith(".ServletChannel")
        && isCalledByForward(
            attribute.replace("ServletChannel", "Dispatcher"),
            Set.of("beforeGetAttribute", "getAttribute", "getServletContextRequest"));
  }

  private static boolean isCalledByForward(String dispatcher, Set<String> methodsBetween) {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .dropWhile(
                        frame ->
                            frame.getClassName().equals(Containers.class.getName())
                                || methodsBetween.contains(frame.getMethodName()))
                    .limit(1)
                    .anyMatch(
                        frame ->
                            frame.getClassName().equals(dispatcher)
                                && frame.getMethodName().matches("forward|doForward")));
  }

  /**
   * What tells a web application from others on every node: its context path, or else its display
   * name.
   */
  public static String applicationOf(ServletContext context) {
    String name = requireNonNullElse(context.getServletContextName(), "");
    // A container makes up such names for an application that has none.
    return context.getContextPath().isEmpty() && !name.matches("(?i)/|root|application|.*\\.war")
        ? name
        : context.getContextPath();
  }
}
