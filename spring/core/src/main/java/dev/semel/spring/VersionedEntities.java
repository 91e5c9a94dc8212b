package dev.semel.spring;

import static java.util.Objects.requireNonNull;

import dev.semel.concurrency.IfMatch;
import dev.semel.concurrency.RefusalException;
import dev.semel.concurrency.Versioned;
import dev.semel.concurrency.internal.Refusals;
import dev.semel.concurrency.internal.Versions;
import jakarta.persistence.EntityManager;
import jakarta.persistence.LockModeType;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.criteria.CriteriaQuery;
import jakarta.persistence.criteria.Root;
import jakarta.persistence.metamodel.SingularAttribute;
import java.util.function.Consumer;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessor;
import org.springframework.beans.PropertyAccessorFactory;

/**
 * Conditional updates of JPA entities that have a {@code @Version}. Needs {@code
 * semel-concurrency}.
 *
 * <p>It avoids two traps. Copying a client's version onto a managed entity checks nothing, as the
 * provider goes by the version that it loaded. And the version rises only at the flush, so a tag
 * that is read before it is stale when it is sent.
 */
public final class VersionedEntities {
  private VersionedEntities() {}

  /**
   * Loads an entity, checks its version, changes it and flushes. Call it within a transaction.
   *
   * <p>{@code OPTIMISTIC_FORCE_INCREMENT} counts if it is asked for before this call or within the
   * change, and nothing flushes the entity in between. If the version is then a time, the entity is
   * detached and loaded again, so go on with the one that is returned.
   *
   * @return the entity, and the version that it will have after the commit
   * @throws RefusalException 412 if the condition fails, or 404 {@code gone}
   * @throws OptimisticLockException if another write comes between, which a controller answers with
   *     412
   * @throws IllegalArgumentException if the entity has no version
   */
  public static <T> Versioned<T> update(
      EntityManager entities,
      Class<T> type,
      Object id,
      IfMatch condition,
      Consumer<? super T> change) {
    T entity = entities.find(type, id);
    if (entity == null) {
      throw Refusals.gone();
    }
    String attribute = versionAttribute(entities, type);
    condition.requireMatch(version(entity, attribute));
    boolean forced = risesAtCommit(entities, entity);
    change.accept(entity);
    // A flush that writes the entity makes the provider forget its lock mode, but not the rise.
    forced |= risesAtCommit(entities, entity);
    entities.flush();
    Object version = version(entity, attribute);
    if (version instanceof Number number) {
      return new Versioned<>(entity, Versions.text(forced ? next(number) : number));
    }
    if (forced) {
      // A time cannot be foretold. So it rises now, and detaching calls off the rise at the commit.
      entities.lock(entity, LockModeType.PESSIMISTIC_FORCE_INCREMENT);
      entities.detach(entity);
      entity = entities.find(type, id);
    }
    return new Versioned<>(entity, Versions.text(stored(entities, type, entity, attribute)));
  }

  /** Hibernate puts a forced increment off until the commit. */
  private static boolean risesAtCommit(EntityManager entities, Object entity) {
    return entities.contains(entity)
        && entities.getLockMode(entity) == LockModeType.OPTIMISTIC_FORCE_INCREMENT
        && entities.getDelegate().getClass().getName().startsWith("org.hibernate.");
  }

  private static long next(Number version) {
    long next = version.longValue() + 1;
    return version instanceof Short ? (short) next : version instanceof Integer ? (int) next : next;
  }

  /** The column may keep fewer digits of a time than the entity has, or another zone. */
  private static Object stored(
      EntityManager entities, Class<?> type, Object entity, String attribute) {
    if (!entities.contains(entity)) {
      return version(entity, attribute);
    }
    CriteriaQuery<Object> query = entities.getCriteriaBuilder().createQuery();
    Root<?> row = query.from(type);
    query.select(row.get(attribute)).where(entities.getCriteriaBuilder().equal(row, entity));
    return entities.createQuery(query).getSingleResult();
  }

  private static String versionAttribute(EntityManager entities, Class<?> type) {
    return entities.getMetamodel().entity(type).getSingularAttributes().stream()
        .filter(SingularAttribute::isVersion)
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException(type.getName() + " has no @Version"))
        .getName();
  }

  private static Object version(Object entity, String name) {
    // A lazy proxy has its state behind its getters, so those come before the field.
    BeanWrapper getters = PropertyAccessorFactory.forBeanPropertyAccess(entity);
    PropertyAccessor state =
        getters.isReadableProperty(name)
            ? getters
            : PropertyAccessorFactory.forDirectFieldAccess(entity);
    return requireNonNull(
        state.getPropertyValue(name),
        "The entity's version is null. If it is a lazy proxy, give the version a getter.");
  }
}
