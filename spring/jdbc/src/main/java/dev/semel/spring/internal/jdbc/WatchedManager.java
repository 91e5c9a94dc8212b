package dev.semel.spring.internal.jdbc;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.transaction.WatchedConnection.Watcher;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.cglib.core.SpringNamingPolicy;
import org.springframework.cglib.proxy.Callback;
import org.springframework.cglib.proxy.CallbackFilter;
import org.springframework.cglib.proxy.Enhancer;
import org.springframework.cglib.proxy.Factory;
import org.springframework.cglib.proxy.MethodInterceptor;
import org.springframework.cglib.proxy.MethodProxy;
import org.springframework.cglib.proxy.NoOp;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.transaction.NestedTransactionNotSupportedException;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ReflectionUtils;

/**
 * Hears from a transaction manager when a service joins a transaction, and when it returns.
 *
 * <p>Spring tells no listener of that, and the manager's public methods are final, so no proxy can
 * see it either. The bean is therefore replaced by an instance of a subclass with the same state,
 * which overrides the manager's protected hooks. Outside Semel's transactions it acts as before.
 */
final class WatchedManager implements MethodInterceptor {
  /**
   * The methods that are overridden. A manager that lacks one would drop its services' attributes.
   */
  private static final Set<String> HOOKS =
      Set.of(
          "useSavepointForNestedTransaction",
          "doBegin",
          "prepareSynchronization",
          "shouldCommitOnGlobalRollbackOnly",
          "prepareForCommit",
          "doSetRollbackOnly",
          "doCommit",
          "doRollback",
          "doCleanupAfterCompletion");

  private static final CallbackFilter ONLY_HOOKS =
      method -> HOOKS.contains(method.getName()) ? 0 : 1;

  /** One transaction that a manager has begun on this thread. */
  private static final class Frame {
    final @Nullable Frame suspended;
    final boolean readOnly;
    @Nullable JoinedServices services;
    boolean ended;
    Runnable beforeCommit = () -> {};

    /** Whether the next call to begin is that of an outermost service with {@code NESTED}. */
    boolean expectsNested;

    Frame(@Nullable Frame suspended, boolean readOnly) {
      this.suspended = suspended;
      this.readOnly = readOnly;
    }
  }

  @SuppressWarnings("ThreadLocalUsage") // Each data source has transactions of its own.
  private final ThreadLocal<@Nullable Frame> current = new ThreadLocal<>();

  /** The managers that allow {@code NESTED} only for an outermost service, which would not nest. */
  private final Set<Object> neverNesting = ConcurrentHashMap.newKeySet();

  private final Object dataSource;

  WatchedManager(Object dataSource) {
    this.dataSource = dataSource;
  }

  static boolean canWatch(Object manager) {
    return manager instanceof AbstractPlatformTransactionManager
        && !(manager instanceof Factory)
        && !Modifier.isFinal(manager.getClass().getModifiers())
        && Stream.of(manager.getClass().getDeclaredConstructors())
            .anyMatch(constructor -> !Modifier.isPrivate(constructor.getModifiers()));
  }

  /** Null if the manager is not watched. */
  static @Nullable WatchedManager of(Object manager) {
    return manager instanceof Factory made && made.getCallback(0) instanceof WatchedManager watch
        ? watch
        : null;
  }

  /** The manager's replacement. */
  Object watch(Object manager) {
    requireHooks(manager.getClass());
    Stream.of(PrivateField.values()).forEach(PrivateField::require);
    var enhancer = new Enhancer();
    enhancer.setSuperclass(manager.getClass());
    enhancer.setNamingPolicy(SpringNamingPolicy.INSTANCE);
    enhancer.setCallbackTypes(new Class<?>[] {MethodInterceptor.class, NoOp.class});
    enhancer.setCallbackFilter(ONLY_HOOKS);
    Class<?> subclass = enhancer.createClass();
    Object copy = new SpringObjenesis().newInstance(subclass);
    ReflectionUtils.doWithFields(
        manager.getClass(),
        field -> copyField(field, manager, copy),
        field -> !Modifier.isStatic(field.getModifiers()));
    ((Factory) copy).setCallbacks(new Callback[] {this, NoOp.INSTANCE});
    var extended = (AbstractPlatformTransactionManager) copy;
    if (!extended.isNestedTransactionAllowed()) {
      extended.setNestedTransactionAllowed(true);
      neverNesting.add(copy);
    }
    return copy;
  }

  /** Reports the services that join the transaction which has just begun on this thread. */
  void report(JoinedServices services) {
    requireNonNull(current.get()).services = services;
  }

  /** Null unless this thread is in a transaction of Semel's. */
  @Nullable JoinedServices services() {
    Frame frame = current.get();
    return frame == null || frame.ended ? null : frame.services;
  }

  /** True in an after-commit callback, where Spring still lets code join what has ended. */
  boolean hasJustEnded() {
    Frame frame = current.get();
    return frame != null && frame.ended;
  }

  @Override
  public @Nullable Object intercept(
      Object manager, Method method, Object[] arguments, MethodProxy original) throws Throwable {
    Frame frame = current.get();
    JoinedServices services = services();
    switch (method.getName()) {
      case "useSavepointForNestedTransaction" -> {
        if (frame != null && services != null && services.isIdle()) {
          // Only a manager that sets no savepoint itself passes the service's attributes on.
          frame.expectsNested = true;
          return false;
        }
        if (neverNesting.contains(manager)) {
          throw new NestedTransactionNotSupportedException(
              "The transaction manager's nestedTransactionAllowed is off");
        }
      }
      case "doBegin" -> {
        if (frame != null && frame.expectsNested) {
          frame.expectsNested = false;
        } else {
          original.invokeSuper(manager, arguments);
          var begun = new Frame(frame, ((TransactionDefinition) arguments[1]).isReadOnly());
          current.set(begun);
          JoinedServices request = requestOf(frame);
          if (request != null
              && TransactionSynchronizationManager.getResource(dataSource)
                  instanceof ConnectionHolder its) {
            begun.beforeCommit = request.beginsApart(its.getConnection());
          }
        }
        return null;
      }
      case "doCommit", "doRollback" -> {
        var status = (DefaultTransactionStatus) arguments[0];
        if (services != null && services.isNested(status.getTransaction())) {
          return null;
        }
        if (frame != null) {
          frame.ended = true;
          original.invokeSuper(manager, arguments);
          JoinedServices outer = frame.suspended == null ? null : frame.suspended.services;
          if (outer != null && !frame.readOnly && method.getName().equals("doCommit")) {
            outer.wroteApart();
          }
          return null;
        }
      }
      case "doCleanupAfterCompletion" -> {
        if (services != null && services.isNested(arguments[0])) {
          services.endNested();
          return null;
        }
        if (frame == null || frame.suspended == null) {
          current.remove();
        } else {
          current.set(frame.suspended);
        }
      }
      case "prepareSynchronization" -> {
        var status = (DefaultTransactionStatus) arguments[0];
        if (services != null && status.hasTransaction()) {
          int timeout = ((AbstractPlatformTransactionManager) manager).getDefaultTimeout();
          services.joins(status, (TransactionDefinition) arguments[1], timeout);
        } else {
          original.invokeSuper(manager, arguments);
          followOutside(manager, status, requestOf(frame));
          return null;
        }
      }
      case "shouldCommitOnGlobalRollbackOnly" -> {
        if (services != null && services.isInService()) {
          // So that prepareForCommit hears of a service that returns from a doomed transaction.
          return true;
        }
      }
      case "prepareForCommit" -> {
        if (services != null) {
          services.returns((DefaultTransactionStatus) arguments[0]);
        } else if (frame != null && ((DefaultTransactionStatus) arguments[0]).isNewTransaction()) {
          frame.beforeCommit.run();
        }
      }
      case "doSetRollbackOnly" -> {
        if (services != null && services.survives((DefaultTransactionStatus) arguments[0])) {
          return null;
        }
      }
      default -> {}
    }
    return original.invokeSuper(manager, arguments);
  }

  /** Follows a service that has just suspended a transaction, if that lies within a run. */
  private void followOutside(
      Object manager, DefaultTransactionStatus status, @Nullable JoinedServices request) {
    if (request == null || request.isRollbackOnly() || !status.isNewSynchronization()) {
      return;
    }
    Watcher watcher = request.watcherApart();
    if (!status.hasTransaction() && request.hasEarlierWrites()) {
      UnsupportedPart.refuseDatabase(manager, dataSource);
    } else if (watcher.equals(Watcher.NONE)) {
      return;
    } else if (!status.hasTransaction()) {
      UnsupportedPart.watch((DataSource) dataSource, watcher);
    } else if (TransactionSynchronizationManager.getResource(dataSource)
        instanceof ConnectionHolder its) {
      var unused =
          ConnectionSwap.begin(
              SpringTransaction.holdersOf(manager, dataSource), its.getConnection(), watcher);
    }
  }

  /** The services of the nearest open run, which may be suspended. */
  private static @Nullable JoinedServices requestOf(@Nullable Frame frame) {
    if (frame == null) {
      return null;
    }
    return frame.services != null && !frame.ended ? frame.services : requestOf(frame.suspended);
  }

  private static void requireHooks(Class<?> manager) {
    Set<String> missing = new TreeSet<>(HOOKS);
    Stream.of(ReflectionUtils.getUniqueDeclaredMethods(manager))
        .filter(method -> (method.getModifiers() & (Modifier.FINAL | Modifier.PRIVATE)) == 0)
        .forEach(method -> missing.remove(method.getName()));
    if (!missing.isEmpty()) {
      throw PrivateField.missing(
          "to override " + manager.getName() + "'s " + String.join(" and ", missing));
    }
  }

  private static void copyField(Field field, Object from, Object to) throws IllegalAccessException {
    ReflectionUtils.makeAccessible(field);
    field.set(to, field.get(from));
  }
}
