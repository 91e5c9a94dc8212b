package dev.semel.postgres.internal;

import dev.semel.internal.transaction.DatabaseFamily;
import dev.semel.internal.transaction.SqlStates;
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
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** PostgreSQL and its driver, as the shared SQL store needs to know them. */
public final class PostgresDialect implements Dialect {
  static final String READ_ONLY = "25006";

  /** PgBouncer gives all its errors one SQLSTATE, so only their words tell them apart. */
  private static final Pattern POOLER_REFUSALS =
      Pattern.compile(
          "unsupported startup parameter|no such (database|user)|authentication failed");

  private final Home home = new Home();
  private final PoolerDetector poolers;
  private final RecordTable table;
  private final PostgresLeasedRows leasedRows;
  private final RunRows runRows;

  private PostgresDialect(boolean createSchema, boolean applicationHasPool) {
    poolers = new PoolerDetector(applicationHasPool);
    table = new PostgresTable(createSchema, home);
    leasedRows = new PostgresLeasedRows();
    runRows = new PostgresRunRows(leasedRows);
  }

  public static Store open(String text) {
    PostgresUrl url = PostgresUrl.parse(text);
    var dialect = new PostgresDialect(url.options().createSchema(), false);
    return SqlStore.open(dialect, url.server(), url.address(), url.options());
  }

  public static Store using(DataSource dataSource, boolean createSchema) {
    var dialect = new PostgresDialect(createSchema, true);
    return SqlStore.using(dialect, dataSource, createSchema);
  }

  @Override
  public String product() {
    return "PostgreSQL";
  }

  @Override
  public String id() {
    return "postgres";
  }

  @Override
  public boolean accepts(String productName) {
    return DatabaseFamily.named(productName) == DatabaseFamily.POSTGRESQL;
  }

  @Override
  public RecordTable table() {
    return table;
  }

  @Override
  public LeasedRows leasedRows() {
    return leasedRows;
  }

  @Override
  public RunRows runRows() {
    return runRows;
  }

  @Override
  public StepRows stepRows() {
    return new PostgresStepRows();
  }

  @Override
  public TransactionalStore.Claimed claimInTransaction(
      OpenTransaction transaction,
      Lease lease,
      TransactionalStore.Doubt doubt,
      ReadOnlyRecovery readOnly)
      throws SQLException {
    Connection connection = transaction.connection();
    return TransactionalRows.claim(connection, home.schemaFor(connection), lease, readOnly);
  }

  @Override
  public String recordTableFor(Connection connection) throws SQLException {
    return Home.qualified("semel_record", home.schemaFor(connection));
  }

  @Override
  public Map<String, String> driverDefaults(String url) {
    return PostgresUrl.defaults(url);
  }

  @Override
  public boolean isUnpooled(DataSource dataSource) throws SQLException {
    return dataSource.isWrapperFor(PGSimpleDataSource.class);
  }

  @Override
  public void prepare(Connection connection) throws SQLException {
    poolers.adapt(connection);
  }

  /**
   * A lock timeout has one of two states. If it fires just as one wait ends and the statement
   * begins another, the server forgets the reason and reports a cancel. A step's fence has the
   * first state too where it must not wait at all, but another routine.
   */
  @Override
  public boolean isLockTimeout(SQLException failure) {
    ServerErrorMessage error =
        failure instanceof PSQLException driver ? driver.getServerErrorMessage() : null;
    return SqlStates.of(failure).matches("55P03|57014")
        && (error == null || "ProcessInterrupts".equals(error.getRoutine()));
  }

  @Override
  public boolean isReadOnly(SQLException failure) {
    return SqlStates.of(failure).equals(READ_ONLY);
  }

  @Override
  public StoreException.Kind kindOf(SQLException failure, String message) {
    String state = SqlStates.of(failure);
    boolean noPassword = state.equals("08004") && message.contains("password");
    boolean poolerRefuses = state.equals("08P01") && POOLER_REFUSALS.matcher(message).find();
    if (noPassword || poolerRefuses || state.matches("28...|3D000|3F000|42...")) {
      return StoreException.Kind.MISCONFIGURED;
    }
    return state.equals("53100") ? StoreException.Kind.FULL : StoreException.Kind.REFUSED;
  }
}
