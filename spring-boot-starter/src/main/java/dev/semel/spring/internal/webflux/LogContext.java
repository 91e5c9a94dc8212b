package dev.semel.spring.internal.webflux;

import io.micrometer.context.ContextRegistry;
import org.slf4j.MDC;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Mono;

/**
 * Puts a run's reference in the logging context. It is there until the handler first changes
 * threads, and beyond that where Reactor propagates context.
 */
public final class LogContext {
  private static final String KEY = "semel.reference";

  private LogContext() {}

  /** Tells Micrometer's context propagation of the key, if the application has that. */
  public static void register() {
    if (ClassUtils.isPresent(
        "io.micrometer.context.ContextRegistry", LogContext.class.getClassLoader())) {
      Propagation.register();
    }
  }

  public static <T> Mono<T> with(String reference, Mono<T> work) {
    Mono<T> inContext = work.contextWrite(context -> context.put(KEY, reference));
    return Mono.fromDirect(
        subscriber -> {
          String before = MDC.get(KEY);
          MDC.put(KEY, reference);
          try {
            inContext.subscribe(subscriber);
          } finally {
            if (before == null) {
              MDC.remove(KEY);
            } else {
              MDC.put(KEY, before);
            }
          }
        });
  }

  /** Apart, so that it is loaded only if that library is there. */
  private static final class Propagation {
    static void register() {
      ContextRegistry.getInstance()
          .<String>registerThreadLocalAccessor(
              KEY, () -> MDC.get(KEY), reference -> MDC.put(KEY, reference), () -> MDC.remove(KEY));
    }

    private Propagation() {}
  }
}
