package dev.semel.spring.internal.jdbc;

import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.hibernate.FlushMode;
import org.hibernate.LockMode;
import org.hibernate.Session;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.Status;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.ResourceHolderSupport;

/**
 * A Hibernate session. What was only read is detached when its service returns, as the service's
 * own session would have closed then. With open-in-view it stays until the end of the request, and
 * a writing service that comes first saves its changes, as it would have anyway.
 */
final class HibernateEntities implements Entities {
  private final Set<Object> onlyRead = identitySet();
  private final SessionImplementor session;
  private final boolean openInView;
  private final FlushMode usualMode;
  private Runnable afterReading = () -> {};

  private HibernateEntities(SessionImplementor session, boolean openInView) {
    this.session = session;
    this.openInView = openInView;
    usualMode = session.getHibernateFlushMode();
    entries().map(Map.Entry::getKey).forEach(onlyRead::add);
    leaveService();
  }

  static Entities of(List<ResourceHolderSupport> holders, boolean openInView) {
    SessionImplementor session = sessionOf(holders);
    return session == null ? NONE : new HibernateEntities(session, openInView);
  }

  static Runnable connectionRelease(List<ResourceHolderSupport> holders) {
    SessionImplementor session = sessionOf(holders);
    return () -> {
      if (session != null && session.isOpen()) {
        try {
          session.getJdbcCoordinator().getLogicalConnection().manualDisconnect();
        } catch (RuntimeException broken) {
          LoggerFactory.getLogger(HibernateEntities.class)
              .debug("The connection is broken, so its pool drops it", broken);
        }
      }
    };
  }

  private static @Nullable SessionImplementor sessionOf(List<ResourceHolderSupport> holders) {
    for (ResourceHolderSupport holder : holders) {
      if (holder instanceof EntityManagerHolder jpa
          && jpa.getEntityManager().getDelegate() instanceof Session session) {
        return session.unwrap(SessionImplementor.class);
      }
    }
    return null;
  }

  @Override
  public void beginReading(TransactionStatus status) {
    if (!openInView) {
      // Whatever is unsaved when the service returns is then its own doing.
      status.flush();
    }
    session.setHibernateFlushMode(FlushMode.MANUAL);
    afterReading = beginQuery();
  }

  @Override
  public void endReading() {
    leaveService();
    afterReading.run();
    if (!openInView && session.isDirty()) {
      session.clear();
    }
  }

  @Override
  public Runnable beginQuery() {
    Set<Object> before = identitySet();
    entries().forEach(entry -> before.add(entry.getKey()));
    return () -> {
      entries()
          .map(Map.Entry::getKey)
          .filter(entity -> !before.contains(entity))
          .forEach(onlyRead::add);
      if (!openInView) {
        dropWhatWasOnlyRead();
      }
    };
  }

  @Override
  public void beginWriting() {
    session.setHibernateFlushMode(usualMode);
  }

  @Override
  public void endWriting() {
    leaveService();
  }

  @Override
  public void keepAll() {
    onlyRead.clear();
  }

  @Override
  public void beginTimeout(int seconds) {
    session.getJdbcCoordinator().setTransactionTimeOut(seconds);
  }

  /** Hibernate has no method that takes a deadline away. */
  @Override
  public void endTimeout() {
    new DirectFieldAccessor(session.getJdbcCoordinator())
        .setPropertyValue("transactionTimeOutInstant", -1L);
  }

  @Override
  public void dropWhatWasOnlyRead() {
    if (onlyRead.isEmpty()) {
      return;
    }
    followCollections(
        onlyRead::contains,
        member -> {
          if (session.getPersistenceContext().isEntryFor(member)) {
            onlyRead.add(member);
          }
        });
    entries()
        .filter(entry -> !isMerelyLoaded(entry.getValue()))
        .forEach(entry -> onlyRead.remove(entry.getKey()));
    // A flush fails if it cascades from an attached entity to a detached one.
    followCollections(owner -> !onlyRead.contains(owner), onlyRead::remove);
    onlyRead.forEach(session::detach);
    onlyRead.clear();
  }

  /** With open-in-view, a query between services must not flush what the handler has changed. */
  private void leaveService() {
    session.setHibernateFlushMode(openInView ? FlushMode.COMMIT : usualMode);
  }

  /** What is locked, new, updated or deleted is meant to be written. */
  private static boolean isMerelyLoaded(EntityEntry entry) {
    return entry.isExistsInDatabase()
        && entry.getStatus() != Status.DELETED
        && !entry.getLockMode().greaterThan(LockMode.READ);
  }

  /**
   * Visits the members of the loaded collections of some owners, until {@code onlyRead} is stable.
   */
  private void followCollections(Predicate<Object> owners, Consumer<Object> visitor) {
    int before;
    do {
      before = onlyRead.size();
      session
          .getPersistenceContext()
          .forEachCollectionEntry(
              (collection, entry) -> {
                if (collection.wasInitialized() && owners.test(collection.getOwner())) {
                  Collection<?> members =
                      collection instanceof Map<?, ?> map
                          ? map.values()
                          : collection instanceof Collection<?> all ? all : List.of();
                  members.forEach(visitor);
                }
              },
              true);
    } while (onlyRead.size() != before);
  }

  private Stream<Map.Entry<Object, EntityEntry>> entries() {
    return Stream.of(session.getPersistenceContext().reentrantSafeEntityEntries());
  }

  private static Set<Object> identitySet() {
    return Collections.newSetFromMap(new IdentityHashMap<>());
  }
}
