package dev.semel.rest.internal;

import static java.util.Objects.requireNonNullElse;

import jakarta.ws.rs.ServiceUnavailableException;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.TimeoutHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/**
 * Notes whether a suspended response has timed out or was cancelled. Its work may then go on, so
 * whatever the client is told is not the run's result.
 */
final class SuspensionWatch {
  private final AsyncResponse real;
  private volatile TimeoutHandler onTimeout =
      response -> response.resume(new ServiceUnavailableException());
  private volatile boolean givenUp;

  SuspensionWatch(AsyncResponse real) {
    this.real = real;
    real.setTimeoutHandler(
        unused -> {
          givenUp = true;
          onTimeout.handleTimeout(proxy());
        });
  }

  boolean wasGivenUp() {
    return givenUp;
  }

  /** What the resource method gets in place of the real one. */
  AsyncResponse proxy() {
    return (AsyncResponse)
        Proxy.newProxyInstance(
            AsyncResponse.class.getClassLoader(), new Class<?>[] {AsyncResponse.class}, this::call);
  }

  private @Nullable Object call(Object proxy, Method method, Object[] arguments) throws Throwable {
    switch (method.getName()) {
      case "setTimeoutHandler" -> {
        onTimeout = (TimeoutHandler) arguments[0];
        return null;
      }
      case "equals" -> {
        return arguments[0] instanceof AsyncResponse other && other.hashCode() == real.hashCode();
      }
      case "cancel" -> givenUp |= real.isSuspended();
      // A timeout handler may grant more time.
      case "setTimeout" -> givenUp &= !real.isSuspended();
      default -> {}
    }
    try {
      return method.invoke(real, arguments);
    } catch (InvocationTargetException e) {
      throw requireNonNullElse(e.getCause(), e);
    }
  }
}
