package dev.semel.internal.transaction;

import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's connection that shows the application's statements to a watcher, at no cost in
 * round trips. What is sent through {@code unwrap} is not seen.
 *
 * <p>Once MySQL has rolled the transaction back, it refuses all statements, as PostgreSQL would.
 * They would run in a new transaction that lacks Semel's first row, and DDL would commit that.
 */
public final class WatchedConnection {
  /** Hears of statements on the thread that sends them. */
  public interface Watcher {
    Watcher NONE = (sql, parameters) -> {};

    /** The text to send in place of the application's. */
    default String rewrite(String sql) throws SQLException {
      return sql;
    }

    /** Comes before each run of a statement, and throws to refuse it. */
    void runs(String sql, Map<Integer, Object> parameters) throws SQLException;

    /** Comes before the application gets the failure. */
    default void failed(SQLException failure) {}
  }

  private final Connection real;
  private final Watcher watcher;
  private final Connection watched;
  private volatile @Nullable SQLException rolledBackBy;

  private WatchedConnection(Connection real, Watcher watcher) {
    this.real = real;
    this.watcher = watcher;
    watched = proxy(Connection.class, new OfConnection());
  }

  public static Connection of(Connection real, Watcher watcher) {
    return new WatchedConnection(real, watcher).watched;
  }

  /** The connection behind a watched one, or else the argument. */
  public static Connection behind(Connection connection) {
    return Proxy.isProxyClass(connection.getClass())
            && Proxy.getInvocationHandler(connection) instanceof OfConnection handler
        ? behind(handler.real())
        : connection;
  }

  private void requireNotRolledBack() throws SQLException {
    if (rolledBackBy != null) {
      throw new SQLException(
          "The server has rolled this transaction back, so it takes no more statements. Let the"
              + " failure end the work, which can then be retried as a whole.",
          SqlStates.ABORTED,
          rolledBackBy);
    }
  }

  private boolean hasRolledBack(SQLException failure) {
    try {
      if (!SqlStates.isConflict(failure) || DatabaseFamily.of(real) != DatabaseFamily.MYSQL) {
        return false;
      }
      if (SqlStates.numberOf(failure) != SqlStates.MYSQL_LOCK_TIMEOUT) {
        return true;
      }
      try (Statement statement = real.createStatement();
          var setting = statement.executeQuery("select @@innodb_rollback_on_timeout")) {
        return setting.next() && setting.getBoolean(1);
      }
    } catch (SQLException broken) {
      return true;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private @Nullable Object forward(Object proxy, Object target, Method method, Object[] arguments)
      throws Throwable {
    if (method.getName().equals("equals")) {
      return proxy == arguments[0];
    }
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof SQLException failure) {
        watcher.failed(failure);
        if (hasRolledBack(failure)) {
          rolledBackBy = failure;
        }
      }
      throw requireNonNullElse(e.getCause(), e);
    }
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(
            WatchedConnection.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private final class OfConnection implements InvocationHandler {
    Connection real() {
      return real;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments)
        throws Throwable {
      String sql = null;
      if (method.getName().startsWith("prepare") && arguments[0] instanceof String given) {
        sql = watcher.rewrite(given);
        arguments[0] = sql;
      }
      Object result = forward(proxy, real, method, arguments);
      return result instanceof Statement statement
          ? proxy(method.getReturnType(), new OfStatement(statement, sql))
          : result;
    }
  }

  private final class OfStatement implements InvocationHandler {
    private final Map<Integer, Object> parameters = new HashMap<>();
    private final Statement statement;
    private final @Nullable String prepared;

    OfStatement(Statement statement, @Nullable String prepared) {
      this.statement = statement;
      this.prepared = prepared;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments)
        throws Throwable {
      String name = method.getName();
      int count = method.getParameterCount();
      if (name.equals("getConnection")) {
        return watched;
      }
      if (name.startsWith("execute") || name.equals("addBatch")) {
        requireNotRolledBack();
        String sql = prepared;
        if (count > 0 && arguments[0] instanceof String given) {
          sql = watcher.rewrite(given);
          arguments[0] = sql;
        }
        if (sql != null) {
          watcher.runs(sql, parameters);
        }
      } else if (name.startsWith("set") && count > 1 && arguments[0] instanceof Integer number) {
        parameters.put(number, arguments[1]);
      }
      return forward(proxy, statement, method, arguments);
    }
  }
}
