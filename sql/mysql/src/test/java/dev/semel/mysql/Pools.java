package dev.semel.mysql;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.rig.Database;
import java.lang.reflect.Proxy;
import javax.sql.DataSource;

/** Pools as applications have them. */
final class Pools {
  private Pools() {}

  static HikariDataSource on(String url, int size) {
    var pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(size);
    return pool;
  }

  /** On the driver that the other tests do not use, with the least convenient of its options. */
  static HikariDataSource awkward(Database database, int size) {
    String driver = database.url().startsWith("jdbc:mysql") ? "mariadb" : "mysql";
    HikariDataSource pool =
        on(database.url(driver) + "&useAffectedRows=true&useServerPrepStmts=true", size);
    pool.setAutoCommit(false);
    pool.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
    pool.setConnectionInitSql(
        "set time_zone = '-11:00', sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES'"
            + " /*M!101108 , innodb_snapshot_isolation = on */");
    return pool;
  }

  /** The same pool, which does not say that it is HikariCP. */
  static DataSource disguised(DataSource pool) {
    return (DataSource)
        Proxy.newProxyInstance(
            Pools.class.getClassLoader(),
            new Class<?>[] {DataSource.class},
            (proxy, method, arguments) ->
                method.getName().equals("isWrapperFor") ? false : method.invoke(pool, arguments));
  }
}
