package dev.semel.spring.internal.jdbc;

import static java.util.Objects.requireNonNullElse;

import jakarta.persistence.LockModeType;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.FlushMode;
import org.hibernate.LockMode;
import org.hibernate.Session;
import org.hibernate.SessionEventListener;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.EntityKey;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.Status;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.orm.jpa.EntityManagerFactoryUtils;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.ResourceHolderSupport;

/**
 * A Hibernate session. It is cleared when a service returns, as the service's own would have closed
 * then. With open-in-view it stays as it is, and only a writing service flushes it.
 *
 * <p>Code outside any service may also use the {@code EntityManager} itself. What it persists or
 * removes is saved. An entity that it loads is a stray: a change to one may be a mask, or be meant
 * for the database, so the run fails unless a writing service takes the entity up.
 */
final class HibernateEntities implements Entities {
  /**
   * With open-in-view, the entities that were there before the transaction or came from a service.
   */
  private final Set<Object> known = identitySet();

  /** The state in which the last service or flush has left each entity. */
  private final IdentityHashMap<Object, Status> settled = new IdentityHashMap<>();

  private final Map<EntityKey, EntityState> detachedStrays = new HashMap<>();

  /** Detached entities that a callback would have found attached. */
  private final List<EntityState> dueToCallbacks = new ArrayList<>();

  private final SessionImplementor session;
  private final boolean openInView;
  private final Runnable flush;
  private final FlushMode usualMode;
  private int readers;
  private boolean writing;

  private HibernateEntities(SessionImplementor session, boolean openInView, Runnable flush) {
    this.session = session;
    this.openInView = openInView;
    this.flush = flush;
    usualMode = session.getHibernateFlushMode();
    leaveService();
    session.addEventListeners(
        new SessionEventListener() {
          /** Comes before a query, which must find what has been persisted outside a service. */
          @Override
          public void partialFlushStart() {
            if (!writing && readers == 0) {
              saveNewAndRemoved();
            }
          }
        });
  }

  /** Null if the transaction has no session. */
  static @Nullable Entities of(
      List<ResourceHolderSupport> holders, boolean openInView, Runnable flush) {
    SessionImplementor session = sessionOf(holders);
    return session == null ? null : new HibernateEntities(session, openInView, flush);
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

  static void replaceConnection(
      List<ResourceHolderSupport> holders, Connection old, Connection next) {
    SessionImplementor session = sessionOf(holders);
    if (session != null) {
      PrivateField.HIBERNATE_CONNECTION.replace(
          session.getJdbcCoordinator().getLogicalConnection(), old, next);
    }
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
  public void beginReading() {
    if (readers == 0) {
      enterService();
    }
    readers++;
  }

  @Override
  public void endReading(boolean mayHaveWritten) {
    if (--readers > 0) {
      return;
    }
    try {
      if (mayHaveWritten) {
        saveNewAndRemoved();
      }
    } finally {
      leaveService();
    }
  }

  @Override
  public void beginWriting() {
    if (!openInView) {
      if (readers == 0) {
        enterService();
      } else {
        leaveService();
      }
    }
    beWriting();
  }

  @Override
  public void save(boolean hasCallbacks) {
    flush.run();
    entries().forEach(each -> detachedStrays.remove(each.getValue().getEntityKey()));
    if (!openInView) {
      checkVersionsNow();
      if (hasCallbacks) {
        states().forEach(dueToCallbacks::add);
      }
    }
  }

  @Override
  public void endWriting() {
    writing = false;
    leaveService();
  }

  @Override
  public void discard() {
    session.clear();
  }

  /** With open-in-view that service would have had this session, and flushed it. */
  @Override
  public void wroteApart() {
    if (openInView) {
      flush.run();
      settle();
    }
  }

  @Override
  public void beginTimeout(int seconds) {
    session.getJdbcCoordinator().setTransactionTimeOut(seconds);
  }

  @Override
  public void endTimeout() {
    PrivateField.HIBERNATE_DEADLINE.set(session.getJdbcCoordinator(), -1L);
  }

  @Override
  public void beginCommit(boolean hasCallbacks) {
    saveNewAndRemoved();
    requireUnchanged(Stream.concat(detachedStrays.values().stream(), strays().values().stream()));
    if (!hasCallbacks) {
      writing = true;
      session.setHibernateFlushMode(FlushMode.MANUAL);
      return;
    }
    if (states().anyMatch(state -> state.hasChanged(session))) {
      checkVersionsNow();
      states().forEach(dueToCallbacks::add);
      session.clear();
    }
    dueToCallbacks.replaceAll(EntityState::asItIsNow);
    dueToCallbacks.removeIf(state -> state.hasChanged(session));
    beWriting();
  }

  @Override
  public void flushLast() {
    if (session.getHibernateFlushMode() == FlushMode.MANUAL) {
      return;
    }
    for (EntityState state : dueToCallbacks) {
      if (state.hasChanged(session)) {
        throw Refusal.because(
            "A callback before the commit has changed a "
                + state.name()
                + " that its service has let go of, and the change would be lost. Have the callback"
                + " load the entity, or make it a @TransactionalEventListener.");
      }
    }
    flush.run();
  }

  @Override
  public void end() {
    if (session.isOpen()) {
      beWriting();
    }
  }

  private void beWriting() {
    writing = true;
    session.setHibernateFlushMode(usualMode);
  }

  private void enterService() {
    saveNewAndRemoved();
    if (!openInView) {
      detachedStrays.putAll(strays());
      checkVersionsNow();
      session.clear();
    }
  }

  /** No query outside a writing service flushes what has been changed. */
  private void leaveService() {
    if (openInView) {
      entries().forEach(each -> known.add(each.getKey()));
    } else {
      session.clear();
    }
    settle();
    session.setHibernateFlushMode(FlushMode.COMMIT);
  }

  /** A flush saves all or nothing, so no entity may have been changed besides. */
  private void saveNewAndRemoved() {
    if (entries().anyMatch(this::isNewOrRemoved)) {
      requireUnchanged(
          entries()
              .filter(
                  each -> each.getValue().getStatus() == Status.MANAGED && !isNewOrRemoved(each))
              .map(HibernateEntities::stateOf));
      flush.run();
      settle();
    }
  }

  private void settle() {
    settled.clear();
    entries().forEach(each -> settled.put(each.getKey(), each.getValue().getStatus()));
  }

  /**
   * An entity with a generated id may be inserted at once, and its collections only by a flush.
   * What a read-only service has persisted or removed is settled, and waits for a writing one.
   */
  private boolean isNewOrRemoved(Map.Entry<Object, EntityEntry> each) {
    EntityEntry entry = each.getValue();
    return settled.get(each.getKey()) != entry.getStatus()
        && (entry.getStatus() == Status.DELETED
            || !entry.isExistsInDatabase()
            || entry.getLockMode() == LockMode.WRITE);
  }

  private void requireUnchanged(Stream<EntityState> states) {
    Optional<EntityState> changed = states.filter(state -> state.hasChanged(session)).findFirst();
    if (changed.isPresent()) {
      String message =
          "A "
              + changed.get().name()
              + " was changed outside any @Transactional method, by code that uses the"
              + " EntityManager itself, and Semel cannot tell whether that is to be saved. Make the"
              + " change in such a method, or load the entity in a read-only one.";
      throw Refusal.because(message);
    }
  }

  /** What a known entity has loaded lazily, as a reference or in a collection, is no stray. */
  private Map<EntityKey, EntityState> strays() {
    PersistenceContext context = session.getPersistenceContext();
    Set<Object> members = identitySet();
    if (openInView) {
      context.forEachCollectionEntry(
          (collection, entry) -> {
            if (collection.wasInitialized()) {
              members.addAll(
                  collection instanceof Map<?, ?> map
                      ? map.values()
                      : collection instanceof Collection<?> all ? all : List.of());
            }
          },
          true);
    }
    return entries()
        .filter(each -> !known.contains(each.getKey()) && !members.contains(each.getKey()))
        .filter(each -> !openInView || context.getProxy(each.getValue().getEntityKey()) == null)
        .collect(
            Collectors.toMap(each -> each.getValue().getEntityKey(), HibernateEntities::stateOf));
  }

  /**
   * Hibernate checks an optimistic lock at the commit, and passes over an entity that is detached
   * by then. A pessimistic lock makes the same check at once.
   */
  private void checkVersionsNow() {
    try {
      for (Map.Entry<Object, EntityEntry> each : entries().toList()) {
        LockMode mode = each.getValue().getLockMode();
        if (mode == LockMode.OPTIMISTIC) {
          session.lock(each.getKey(), LockModeType.PESSIMISTIC_READ);
        } else if (mode == LockMode.OPTIMISTIC_FORCE_INCREMENT) {
          session.lock(each.getKey(), LockModeType.PESSIMISTIC_FORCE_INCREMENT);
        }
      }
    } catch (RuntimeException e) {
      throw requireNonNullElse(EntityManagerFactoryUtils.convertJpaAccessExceptionIfPossible(e), e);
    }
  }

  private Stream<EntityState> states() {
    return entries().map(HibernateEntities::stateOf);
  }

  private static EntityState stateOf(Map.Entry<Object, EntityEntry> each) {
    return EntityState.asSaved(each.getKey(), each.getValue());
  }

  private Stream<Map.Entry<Object, EntityEntry>> entries() {
    return Stream.of(session.getPersistenceContext().reentrantSafeEntityEntries());
  }

  private static Set<Object> identitySet() {
    return Collections.newSetFromMap(new IdentityHashMap<>());
  }
}
