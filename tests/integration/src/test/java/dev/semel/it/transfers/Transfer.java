package dev.semel.it.transfers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.StepFinding;
import dev.semel.Steps;
import dev.semel.rig.Io;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * A payment in four steps: a ledger row, a charge, a settlement and a mail. One that is refused
 * after its charge is refunded, and its row is reversed. No table has a unique key that would hide
 * a step done twice.
 *
 * @param withLedger false leaves out the two steps that need a SQL store
 * @param tellsPoints whether the provider hears of each point that the run reaches
 */
record Transfer(String node, int provider, boolean withLedger, boolean tellsPoints) {
  static final String[] SCHEMA = {
    "create table ledger (id serial primary key, transfer varchar(64) not null)",
    "create table reversal (id serial primary key, transfer varchar(64) not null)",
    "create table settlement (id serial primary key, transfer varchar(64) not null)"
  };

  /** A transfer whose id begins so is refused after its charge. */
  static final String REFUSED = "refused-";

  static final class Refused extends RuntimeException {}

  /** Returns the receipt. */
  String run(String id, Steps steps) throws IOException, SQLException {
    long row = withLedger ? write(id, steps, "open", "ledger") : 0;
    if (withLedger) {
      steps.undoInTransaction("reverse", connection -> insert(connection, "reversal", id));
    }
    reach(id, "before-charge");
    String charge =
        steps.idempotent(
            "charge",
            String.class,
            key -> {
              reach(id, "in-charge");
              return call("charge", id, key);
            });
    steps.undo("refund", key -> call("refund", id, key));
    if (id.startsWith(REFUSED)) {
      throw new Refused();
    }
    if (withLedger) {
      write(id, steps, "settle", "settlement");
    }
    reach(id, "before-mail");
    steps.atMostOnce(
        "mail",
        Boolean.class,
        key -> {
          reach(id, "in-mail");
          return Boolean.valueOf(call("mail", id, key));
        },
        key ->
            call("recall", id, key).equals("true")
                ? StepFinding.done(true)
                : StepFinding.notDone());
    reach(id, "end");
    return row + " " + charge;
  }

  private long write(String id, Steps steps, String step, String table) throws SQLException {
    reach(id, "before-" + step);
    return steps.inTransaction(
        step,
        Long.class,
        connection -> {
          long row = insert(connection, table, id);
          reach(id, "in-" + step);
          return row;
        });
  }

  private static long insert(Connection connection, String table, String id) throws SQLException {
    try (PreparedStatement insert =
        connection.prepareStatement(
            "insert into " + table + " (transfer) values (?)", new String[] {"id"})) {
      insert.setString(1, id);
      insert.executeUpdate();
      try (ResultSet row = insert.getGeneratedKeys()) {
        row.next();
        return row.getLong(1);
      }
    }
  }

  private void reach(String id, String point) {
    if (tellsPoints) {
      Io.get(() -> call("reach", id, point));
    }
  }

  private String call(String what, String id, String detail) throws IOException {
    var address = "http://127.0.0.1:" + provider + "/" + String.join("/", what, node, id, detail);
    var request = (HttpURLConnection) URI.create(address).toURL().openConnection();
    request.setRequestMethod("POST");
    try (InputStream answer = request.getInputStream()) {
      return new String(answer.readAllBytes(), UTF_8);
    }
  }
}
