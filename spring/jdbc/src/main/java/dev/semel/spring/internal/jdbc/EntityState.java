package dev.semel.spring.internal.jdbc;

import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.CollectionType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/** An entity, and the values that it had at some time. */
final class EntityState {
  private final Object entity;
  private final EntityPersister persister;
  private final Object @Nullable [] values;

  private EntityState(Object entity, EntityPersister persister, Object @Nullable [] values) {
    this.entity = entity;
    this.persister = persister;
    this.values = values;
  }

  /** As the database has it. Hibernate keeps no values for an entity that cannot be changed. */
  static EntityState asSaved(Object entity, EntityEntry entry) {
    return new EntityState(entity, entry.getPersister(), entry.getLoadedState());
  }

  EntityState asItIsNow() {
    return new EntityState(entity, persister, persister.getValues(entity));
  }

  String name() {
    return persister.getEntityName();
  }

  /** Whether a value differs, or a collection has been replaced or changed. */
  @SuppressWarnings("ReferenceEquality") // Comparing two collections would load them.
  boolean hasChanged(SessionImplementor session) {
    if (values == null) {
      return false;
    }
    Object[] now = persister.getValues(entity);
    Type[] types = persister.getPropertyTypes();
    for (int i = 0; i < now.length; i++) {
      if (types[i] instanceof CollectionType
          && (now[i] != values[i]
              || (now[i] instanceof PersistentCollection<?> members && members.isDirty()))) {
        return true;
      }
    }
    return persister.findDirty(now, values, entity, session) != null;
  }
}
