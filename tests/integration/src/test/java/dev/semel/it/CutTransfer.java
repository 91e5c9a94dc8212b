package dev.semel.it;

import dev.semel.Attempt;
import dev.semel.ResumableOperation;
import dev.semel.Semel;
import dev.semel.Steps;
import dev.semel.rig.Http;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * A transfer in four steps, whose id names a point in it. Its {@code main} is a node that runs each
 * transfer up to that point, and waits there to be killed.
 *
 * @param ledger the URL of the database. If the store is there too, its steps are transactions.
 */
record CutTransfer(String store, String ledger, int providerPort) {
  static final String SCHEMA =
      "create table opened (transfer text, step_key text unique);"
          + " create table settled (transfer text, step_key text unique, charge text)";

  /** One operation that any node resumes, and one that only a retry does. */
  static final List<String> OPERATIONS = List.of("alone", "retried");

  static final List<String> POINTS =
      Stream.of("open", "charge", "settle", "announce")
          .flatMap(
              step -> Stream.of("before-", "entering-", "leaving-", "after-").map(at -> at + step))
          .toList();

  public static void main(String[] arguments) {
    var transfer = new CutTransfer(arguments[0], arguments[1], Integer.parseInt(arguments[2]));
    Semel node = transfer.node("1h");
    for (String name : OPERATIONS) {
      var operation = transfer.operation(node, name, CutTransfer::waitIfThere);
      for (String point : POINTS) {
        String id = name + "/" + point;
        new Thread(() -> System.out.println("passed " + id + operation.run(id, id))).start();
      }
    }
  }

  private static void waitIfThere(String id, String point) {
    if (id.endsWith("/" + point)) {
      System.out.println("waiting at " + id);
      while (true) {
        LockSupport.park();
      }
    }
  }

  Semel node(String sweepInterval) {
    return Semel.builder()
        .set("store", store)
        .set("lease", "3s")
        .set("store-timeout", "20s")
        .set("sweep-interval", sweepInterval)
        .set("resume-pause", "10ms")
        .set("shutdown-wait", "0s")
        .build();
  }

  ResumableOperation<String, String> operation(
      Semel node, String name, BiConsumer<String, String> reached) {
    return node.resumable(
            name, String.class, String.class, (id, attempt) -> run(id, attempt, reached))
        .with("max-resumes", name.equals("alone") ? "5" : "0");
  }

  private String run(String id, Attempt attempt, BiConsumer<String, String> reached)
      throws SQLException {
    Steps steps = attempt.steps();
    reached.accept(id, "before-open");
    write(steps, "open", "insert into opened values (?, ?)", id, reached);
    reached.accept(id, "after-open");

    reached.accept(id, "before-charge");
    String charge =
        steps.idempotent("charge", String.class, key -> call("charge", id, key, reached));
    reached.accept(id, "after-charge");

    reached.accept(id, "before-settle");
    write(steps, "settle", "insert into settled values (?, ?, '" + charge + "')", id, reached);
    reached.accept(id, "after-settle");

    reached.accept(id, "before-announce");
    steps.atMostOnce("announce", key -> call("announce", id, key, reached));
    reached.accept(id, "after-announce");
    return charge;
  }

  /** In a transaction the row has no key, so only Semel keeps it single. */
  private void write(
      Steps steps, String step, String sql, String id, BiConsumer<String, String> reached)
      throws SQLException {
    Steps.Work<Connection, Steps.Action<String, SQLException>, SQLException> insertOn =
        connection ->
            key -> {
              reached.accept(id, "entering-" + step);
              try (PreparedStatement insert =
                  connection.prepareStatement(sql + " on conflict do nothing")) {
                insert.setString(1, id);
                insert.setString(2, key);
                insert.execute();
              }
              reached.accept(id, "leaving-" + step);
            };
    if (store.startsWith(ledger)) {
      steps.inTransaction(step, connection -> insertOn.run(connection).run(null));
      return;
    }
    steps.idempotent(
        step,
        key -> {
          try (Connection connection = DriverManager.getConnection(ledger)) {
            insertOn.run(connection).run(key);
          }
        });
  }

  private String call(String step, String id, String key, BiConsumer<String, String> reached) {
    reached.accept(id, "entering-" + step);
    String answer = Http.post(providerPort, "/" + step + "/" + id).key(key).send().text();
    reached.accept(id, "leaving-" + step);
    return answer;
  }
}
