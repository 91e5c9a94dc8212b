package dev.semel.spring.internal.jdbc;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.settings.SettingException;
import dev.semel.spring.internal.ClassPath;
import java.lang.reflect.Field;
import java.sql.Connection;
import java.util.Date;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * The private fields of Spring and Hibernate for which neither has a method. Each is looked up
 * once, and start-up stops if one that is needed has gone.
 */
enum PrivateField {
  /** No method takes a holder's deadline away. */
  DEADLINE("org.springframework.transaction.support.ResourceHolderSupport", "deadline", Date.class),
  /** Nor Hibernate's. */
  HIBERNATE_DEADLINE(
      "org.hibernate.engine.jdbc.internal.JdbcCoordinatorImpl",
      "transactionTimeOutInstant",
      long.class),
  /**
   * JPA's manager leaves this unset, and a JDBC manager would then commit the connection midway.
   */
  TRANSACTION_ACTIVE(
      "org.springframework.jdbc.datasource.ConnectionHolder", "transactionActive", boolean.class),
  /** No method gives a holder another connection. */
  CONNECTION(
      "org.springframework.jdbc.datasource.ConnectionHolder",
      "currentConnection",
      Connection.class),
  /** Nor a session. */
  HIBERNATE_CONNECTION(
      "org.hibernate.resource.jdbc.internal.LogicalConnectionManagedImpl",
      "physicalConnection",
      Connection.class),
  /** No method says whether a transaction has savepoints. */
  SAVEPOINT_COUNTER(
      "org.springframework.jdbc.datasource.ConnectionHolder", "savepointCounter", int.class);

  private final String owner;
  private final String member;

  @SuppressWarnings("ImmutableEnumChecker") // It is made accessible once, and then only used.
  private final @Nullable Field field;

  PrivateField(String owner, String member, Class<?> type) {
    this.owner = owner;
    this.member = member;
    Field found =
        ClassPath.has(owner)
            ? ReflectionUtils.findField(
                ClassUtils.resolveClassName(owner, PrivateField.class.getClassLoader()),
                member,
                type)
            : null;
    field = found != null && found.trySetAccessible() ? found : null;
  }

  /** Throws if the application has the field's library, in a release without the field. */
  void require() {
    if (field == null && ClassPath.has(owner)) {
      throw missing(owner + "." + member);
    }
  }

  static SettingException missing(String member) {
    return new SettingException(
        "Semel needs "
            + member
            + " to follow the application's transactions, and this release of its library has none"
            + " that Semel can use. Upgrade Semel, or go back to the library's earlier release.");
  }

  @Nullable Object of(Object target) {
    return ReflectionUtils.getField(requireNonNull(field), target);
  }

  /** Does nothing unless the target has this field, with that very value. */
  @SuppressWarnings("ReferenceEquality")
  void replace(Object target, Object old, Object next) {
    if (requireNonNull(field).getDeclaringClass().isInstance(target) && of(target) == old) {
      set(target, next);
    }
  }

  void set(Object target, @Nullable Object value) {
    ReflectionUtils.setField(requireNonNull(field), target, value);
  }
}
