package dev.semel.mysql.internal;

import dev.semel.internal.transaction.DatabaseFamily;
import dev.semel.sql.internal.Dialect;
import dev.semel.sql.internal.LeasedRows;
import dev.semel.sql.internal.ReadOnlyRecovery;
import dev.semel.sql.internal.RecordTable;
import dev.semel.sql.internal.RunRows;
import dev.semel.sql.internal.SqlStore;
import dev.semel.sql.internal.StepRows;
import dev.semel.store.Lease;
import dev.semel.store.OpenTransaction;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.TransactionalStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import javax.sql.DataSource;

/** MySQL, MariaDB and their drivers, as the shared SQL store needs to know them. */
public final class MySqlDialect implements Dialect {
  private static final Set<String> PLAIN_SOURCES =
      Set.of("com.mysql.cj.jdbc.MysqlDataSource", "org.mariadb.jdbc.MariaDbDataSource");

  private final Server server = new Server();
  private final OwnSessions sessions = new OwnSessions();

  private MySqlDialect() {}

  public static Store open(String text) {
    MySqlUrl url = MySqlUrl.parse(text);
    return SqlStore.open(new MySqlDialect(), url.server(), url.address(), url.options());
  }

  public static Store using(DataSource dataSource, boolean createSchema) {
    return SqlStore.using(new MySqlDialect(), dataSource, createSchema);
  }

  @Override
  public String product() {
    return "MySQL or MariaDB";
  }

  @Override
  public String id() {
    return "mysql";
  }

  @Override
  public boolean accepts(String productName) {
    return DatabaseFamily.named(productName) == DatabaseFamily.MYSQL;
  }

  @Override
  public RecordTable table() {
    return new MySqlTables(server);
  }

  @Override
  public LeasedRows leasedRows() {
    return new MySqlLeasedRows(server);
  }

  @Override
  public RunRows runRows() {
    return new MySqlRunRows(server);
  }

  @Override
  public StepRows stepRows() {
    return new MySqlStepRows(server);
  }

  @Override
  public TransactionalStore.Claimed claimInTransaction(
      OpenTransaction transaction,
      Lease lease,
      TransactionalStore.Doubt doubt,
      ReadOnlyRecovery readOnly)
      throws SQLException {
    server.requireRollback();
    Session session = server.onApplications(transaction.connection());
    return new TransactionalClaim(transaction, session, lease, doubt).make(readOnly);
  }

  @Override
  public void requireRoomFor(long bytes) {
    server.requireRoomFor(bytes);
  }

  @Override
  public void requireRollback() {
    server.requireRollback();
  }

  @Override
  public boolean usesAutoCommit() {
    return true;
  }

  @Override
  public Map<String, String> driverDefaults(String url) {
    return MySqlUrl.defaults(url);
  }

  @Override
  public boolean isUnpooled(DataSource dataSource) {
    return PLAIN_SOURCES.contains(dataSource.getClass().getName());
  }

  @Override
  public void prepare(Connection connection) {}

  @Override
  public void setUpOwnSession(Connection connection) throws SQLException {
    sessions.setUp(connection);
  }

  @Override
  public void resetOwnSession(Connection connection) throws SQLException {
    sessions.reset(connection);
  }

  @Override
  public String recordTableFor(Connection connection) throws SQLException {
    return server.onApplications(connection).qualified("semel_record");
  }

  @Override
  public boolean isLockTimeout(SQLException failure) {
    return MySqlErrors.isLockTimeout(failure);
  }

  @Override
  public boolean isReadOnly(SQLException failure) {
    return MySqlErrors.isReadOnly(failure);
  }

  @Override
  public StoreException.Kind kindOf(SQLException failure, String message) {
    return MySqlErrors.kindOf(failure, message);
  }
}
