package dev.semel.spring;

import static java.util.Objects.requireNonNull;

import dev.semel.concurrency.IfMatch;
import dev.semel.concurrency.RefusalException;
import dev.semel.concurrency.Versioned;
import dev.semel.concurrency.internal.Refusals;
import jakarta.persistence.EntityManager;
import jakarta.persistence.OptimisticLockException;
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
   * @return the entity, and its version after the flush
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
    condition.requireMatch(version(entities, type, entity));
    change.accept(entity);
    entities.flush();
    return new Versioned<>(entity, version(entities, type, entity));
  }

  private static String version(EntityManager entities, Class<?> type, Object entity) {
    String name =
        entities.getMetamodel().entity(type).getSingularAttributes().stream()
            .filter(SingularAttribute::isVersion)
            .findFirst()
            .orElseThrow(() -> new IllegalArgumentException(type.getName() + " has no @Version"))
            .getName();
    // A lazy proxy has its state behind its getters, so those come before the field.
    BeanWrapper getters = PropertyAccessorFactory.forBeanPropertyAccess(entity);
    PropertyAccessor state =
        getters.isReadableProperty(name)
            ? getters
            : PropertyAccessorFactory.forDirectFieldAccess(entity);
    return requireNonNull(
            state.getPropertyValue(name),
            "The entity's version is null. If it is a lazy proxy, give the version a getter.")
        .toString();
  }
}
