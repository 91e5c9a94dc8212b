package dev.semel.internal.transaction;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's connection as the application gets it. Closing it does nothing, and a rollback
 * only marks the transaction. A commit is refused, as it would save the writes without the record.
 */
public final class LentConnection implements InvocationHandler {
  private final Connection real;
  private final Connection lent;
  private volatile boolean rollbackOnly;
  private volatile boolean takenBack;

  public LentConnection(Connection real) {
    this.real = real;
    lent =
        (Connection)
            Proxy.newProxyInstance(
                LentConnection.class.getClassLoader(), new Class<?>[] {Connection.class}, this);
  }

  public Connection get() {
    return lent;
  }

  /** Throws if the borrower has asked for a rollback. */
  public void requireCommittable() throws SQLException {
    if (rollbackOnly) {
      throw new SQLException("rollback() was called on the connection", SqlStates.ABORTED);
    }
  }

  /**
   * Makes the application's further calls fail, as the pool may give the connection to another
   * request.
   */
  public void takeBack() {
    takenBack = true;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    String name = method.getName();
    if (method.getDeclaringClass() == Object.class) {
      return name.equals("equals") ? proxy == requireNonNull(arguments)[0] : method.invoke(this);
    }
    if (name.equals("close")) {
      return null;
    }
    if (takenBack) {
      if (name.equals("isClosed")) {
        return true;
      }
      throw new SQLException("The transaction of this connection has ended");
    }
    if (name.equals("rollback") && arguments == null) {
      rollbackOnly = true;
      return null;
    }
    if (name.equals("commit")
        || (name.equals("setAutoCommit") && (Boolean) requireNonNull(arguments)[0])) {
      throw new SQLException(
          "Semel commits this connection when the work has returned. Leave out " + name + "().");
    }
    try {
      return method.invoke(real, arguments);
    } catch (InvocationTargetException e) {
      throw requireNonNullElse(e.getCause(), e);
    }
  }
}
