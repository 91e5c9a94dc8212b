package dev.semel.concurrency;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.rig.Database;
import dev.semel.rig.SqlServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** A database with one product and some tasks, and a pool for each of two nodes. */
final class Shop implements AutoCloseable {
  final Database database;
  final List<HikariDataSource> pools;

  Shop() {
    this(SqlServer.POSTGRES);
  }

  Shop(SqlServer server) {
    database =
        server.newDatabase(
            "create table product (id int primary key, stock int not null, version bigint)",
            "insert into product values (1, 2000, null)");
    pools = List.of(pool(8), pool(8));
  }

  /** In the database that a store of this kind needs. */
  static Shop forStore(String kind) {
    return new Shop(kind.equals("mysql") ? SqlServer.MYSQL : SqlServer.POSTGRES);
  }

  HikariDataSource pool(int size) {
    var pool = new HikariDataSource();
    pool.setJdbcUrl(database.url());
    pool.setMaximumPoolSize(size);
    pool.setMinimumIdle(0);
    return pool;
  }

  long stock() {
    return database.number("select stock from product");
  }

  static int read(Connection connection, String suffix) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("select stock from product " + suffix)) {
      row.next();
      return row.getInt(1);
    }
  }

  static int write(Connection connection, int stock) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return statement.executeUpdate("update product set stock = " + stock);
    }
  }

  /** Reads, and then writes one less: the lost update, unless something guards it. */
  static int takeOne(Connection connection) throws SQLException {
    return write(connection, read(connection, "") - 1);
  }

  @Override
  public void close() {
    pools.forEach(HikariDataSource::close);
  }
}
