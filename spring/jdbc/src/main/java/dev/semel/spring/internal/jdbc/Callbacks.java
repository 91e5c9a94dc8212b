package dev.semel.spring.internal.jdbc;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;

/**
 * The callbacks that one service registers with Semel's transaction. They were meant for the
 * service's own, which would have ended when the service returned.
 */
final class Callbacks {
  private static final Logger log = LoggerFactory.getLogger(Callbacks.class);

  private final Set<TransactionSynchronization> earlier =
      Collections.newSetFromMap(new IdentityHashMap<>());

  /** Call this when the service begins. */
  Callbacks() {
    earlier.addAll(TransactionSynchronizationManager.getSynchronizations());
  }

  static boolean isSemels(Object callback) {
    return callback.getClass().getName().startsWith("dev.semel.spring.internal.");
  }

  /** Whether code of the application's may still run before the commit. */
  static boolean hasApplications() {
    return !TransactionSynchronizationManager.getSynchronizations().stream()
        .allMatch(Callbacks::isSemels);
  }

  /**
   * Tells the service's event listeners that it is about to commit, while its entities are still
   * attached. Other callbacks may gather the work of later services too, and so wait for the end.
   */
  void serviceReturns(boolean readOnly) {
    List<TransactionSynchronization> listeners =
        own()
            .filter(
                each ->
                    each.getClass()
                        .getPackageName()
                        .equals(TransactionPhase.class.getPackageName()))
            .toList();
    listeners.forEach(listener -> listener.beforeCommit(readOnly));
    remove(listeners);
    listeners.stream()
        .map(Afterwards::new)
        .forEach(TransactionSynchronizationManager::registerSynchronization);
  }

  /** The request may still commit, which must not count as this service's commit. */
  void serviceIsUndone() {
    List<TransactionSynchronization> undone = own().toList();
    remove(undone);
    for (TransactionSynchronization callback : undone) {
      try {
        callback.beforeCompletion();
      } catch (RuntimeException e) {
        log.error("A callback failed before a rollback", e);
      }
    }
    TransactionSynchronizationUtils.invokeAfterCompletion(
        undone, TransactionSynchronization.STATUS_ROLLED_BACK);
  }

  private Stream<TransactionSynchronization> own() {
    return TransactionSynchronizationManager.getSynchronizations().stream()
        .filter(each -> !earlier.contains(each) && !isSemels(each));
  }

  /** Spring can only take all of them away. */
  private static void remove(List<TransactionSynchronization> some) {
    if (some.isEmpty()) {
      return;
    }
    List<TransactionSynchronization> all = TransactionSynchronizationManager.getSynchronizations();
    TransactionSynchronizationManager.clearSynchronization();
    TransactionSynchronizationManager.initSynchronization();
    all.stream()
        .filter(each -> !some.contains(each))
        .forEach(TransactionSynchronizationManager::registerSynchronization);
  }

  /** An event listener that is still to hear how the transaction has ended. */
  private static final class Afterwards implements TransactionSynchronization {
    private final TransactionSynchronization listener;

    Afterwards(TransactionSynchronization listener) {
      this.listener = listener;
    }

    @Override
    public int getOrder() {
      return listener.getOrder();
    }

    @Override
    public void afterCommit() {
      listener.afterCommit();
    }

    @Override
    public void afterCompletion(int status) {
      listener.afterCompletion(status);
    }
  }
}
