package dev.semel.rest.internal.jersey;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.semel.rest.internal.Wire;
import java.net.URI;
import java.util.regex.Pattern;
import org.glassfish.jersey.internal.inject.InjectionManager;
import org.glassfish.jersey.server.ContainerRequest;
import org.jspecify.annotations.Nullable;

/**
 * Reads the {@link Wire} of a request. Only the container knows the client's address and session,
 * and it need not be a servlet container, so its request is read by reflection.
 */
final class JerseyWires {
  private static final Pattern PORT = Pattern.compile(":\\d*$");

  private final @Nullable Class<?> servletRequest = findServletRequest();
  private final InjectionManager injections;

  JerseyWires(InjectionManager injections) {
    this.injections = injections;
  }

  Wire of(ContainerRequest request) {
    URI uri = request.getRequestUri();
    Object servlet = servletRequest == null ? null : injections.getInstance(servletRequest);
    return new Wire(
        uri.getRawPath(),
        uri.getRawQuery(),
        request.getBaseUri().getPath(),
        // A URI has no host if the name holds an underscore.
        PORT.matcher(requireNonNullElse(uri.getAuthority(), "")).replaceFirst(""),
        requireNonNullElse(ask(servlet, "getRemoteAddr"), ""),
        ask(servlet, "getRequestedSessionId"));
  }

  private @Nullable String ask(@Nullable Object servlet, String getter) {
    try {
      return servlet == null
          ? null
          : (String) requireNonNull(servletRequest).getMethod(getter).invoke(servlet);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot call " + getter + " on the servlet's request", e);
    }
  }

  private static @Nullable Class<?> findServletRequest() {
    try {
      return Class.forName("jakarta.servlet.http.HttpServletRequest");
    } catch (ClassNotFoundException e) {
      return null;
    }
  }
}
