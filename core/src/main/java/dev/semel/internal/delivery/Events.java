package dev.semel.internal.delivery;

import dev.semel.Listener;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the listeners, and keeps their exceptions away from requests. */
public final class Events {
  private static final Logger log = LoggerFactory.getLogger(Events.class);

  private final List<Listener> listeners;

  public Events(List<Listener> listeners) {
    this.listeners = listeners;
  }

  public boolean areHeard() {
    return !listeners.isEmpty();
  }

  public void tell(Consumer<Listener> event) {
    for (Listener listener : listeners) {
      try {
        event.accept(listener);
      } catch (RuntimeException e) {
        log.warn("A listener failed", e);
      }
    }
  }
}
