package dev.semel.spring.internal.web;

import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** Says whether this thread has an entity manager, without loading any class of JPA. */
final class OpenInView {
  private OpenInView() {}

  static boolean isOn() {
    return ClassUtils.isPresent(
            "org.springframework.orm.jpa.EntityManagerHolder", OpenInView.class.getClassLoader())
        && TransactionSynchronizationManager.getResourceMap().values().stream()
            .anyMatch(
                resource -> resource.getClass().getName().startsWith("org.springframework.orm."));
  }
}
