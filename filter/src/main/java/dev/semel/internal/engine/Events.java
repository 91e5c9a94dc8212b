package dev.semel.internal.engine;

import dev.semel.Listener;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the listener, and keeps its exceptions away from requests. */
final class Events {
  private static final Logger log = LoggerFactory.getLogger(Events.class);

  private final @Nullable Listener listener;

  Events(@Nullable Listener listener) {
    this.listener = listener;
  }

  void tell(Consumer<Listener> event) {
    if (listener != null) {
      try {
        event.accept(listener);
      } catch (RuntimeException e) {
        log.warn("The listener failed", e);
      }
    }
  }
}
