package dev.semel.spring.internal.webmvc;

import dev.semel.spring.internal.ClassPath;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Says whether this thread has an entity manager, without loading any class of JPA. */
final class OpenInView {
  private OpenInView() {}

  static boolean isOn() {
    return ClassPath.has("org.springframework.orm.jpa.EntityManagerHolder")
        && TransactionSynchronizationManager.getResourceMap().values().stream()
            .anyMatch(
                resource -> resource.getClass().getName().startsWith("org.springframework.orm."));
  }
}
