package dev.semel.it;

import dev.semel.Attempt;
import dev.semel.rig.Database;
import dev.semel.rig.SqlServer;
import dev.semel.servlet.IdempotencyFilter;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** An application whose side effect is a row, written on the attempt's connection. */
final class Ledger {
  static final String SCHEMA =
      "create table entry (id serial primary key, request text not null); create table seat (n int"
          + " unique deferrable initially deferred)";

  /** A database with the table {@code entry}. */
  static Database newDatabase(SqlServer server) {
    return server.newDatabase(schemaOn(server));
  }

  static String schemaOn(SqlServer server) {
    return server.choose(
        SCHEMA, "create table entry (id serial primary key, request text not null)");
  }

  /** Answers 201 with the id of its row. */
  static final Handler WRITES =
      (request, response) -> {
        Attempt attempt = IdempotencyFilter.attempt(request).orElseThrow();
        int id = insert(attempt.connection(), attempt.key());
        response.setStatus(201);
        response.setHeader("Location", "/entries/" + id);
        response.addCookie(new Cookie("entry", Integer.toString(id)));
        response.getWriter().print(id);
      };

  private Ledger() {}

  static int insert(Connection connection, String key) throws SQLException {
    try (PreparedStatement insert =
        connection.prepareStatement(
            "insert into entry (request) values (?)", new String[] {"id"})) {
      insert.setString(1, key);
      insert.executeUpdate();
      try (ResultSet row = insert.getGeneratedKeys()) {
        row.next();
        return row.getInt(1);
      }
    }
  }

  static Handler writesAnd(Handler more) {
    return (request, response) -> {
      WRITES.handle(request, response);
      more.handle(request, response);
    };
  }

  static Connection connection(HttpServletRequest request) {
    return IdempotencyFilter.attempt(request).orElseThrow().connection();
  }

  static void execute(HttpServletRequest request, String sql) throws SQLException {
    try (Connection connection = connection(request);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
