package dev.semel.bench;

import dev.dbos.transact.DBOS;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.context.WorkflowOptions;
import dev.dbos.transact.txstep.JdbcStepFactory;
import dev.dbos.transact.workflow.Workflow;
import dev.semel.Outcome;
import dev.semel.ResumableOperation;
import dev.semel.Semel;
import dev.semel.Steps;
import dev.semel.postgres.PostgresStore;
import dev.semel.rig.Io;
import dev.semel.store.Store;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import javax.sql.DataSource;

/**
 * One transfer, written for each library: a ledger row, a charge, a settlement and a mail. The
 * charge and the mail cost nothing, so that only the keeping of steps is measured.
 */
public final class TransferWays implements AutoCloseable {
  static final String[] SCHEMA = {
    "create table ledger (id bigserial primary key, transfer text not null, cents bigint not null)",
    "create table settlement (id bigserial primary key, transfer text not null, cents bigint not"
        + " null)"
  };

  /** Makes the transfer with that id, or throws. */
  interface Way {
    void transfer(String id) throws Exception;
  }

  public record Payment(String id, long cents) {}

  /** DBOS runs workflows through a proxy of an interface. */
  public interface Transfers {
    String transfer(Payment payment) throws SQLException;
  }

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  /** The mail is at most once, which takes one commit more than DBOS's at least once. */
  Way semel(DataSource application) {
    Store store = closing(PostgresStore.using(application));
    ResumableOperation<Payment, String> operation =
        closing(Semel.builder().store(store).build())
            .resumable(
                "transfer",
                Payment.class,
                String.class,
                (payment, attempt) -> {
                  Steps steps = attempt.steps();
                  steps.inTransaction("open", Long.class, c -> insert(c, "ledger", payment));
                  String charge = steps.idempotent("charge", String.class, key -> charge(payment));
                  long row =
                      steps.inTransaction(
                          "settle", Long.class, c -> insert(c, "settlement", payment));
                  steps.atMostOnce("mail", Boolean.class, key -> true);
                  return row + " " + charge;
                });
    return id -> {
      Outcome<String> outcome = operation.run(id, new Payment(id, 1200));
      if (!(outcome instanceof Outcome.Done<String> done) || done.replayed()) {
        throw new IllegalStateException("A first run ended as " + outcome);
      }
    };
  }

  /**
   * DBOS gets a pool of its own, as Semel has. With no Conductor key and no admin server it talks
   * only to the database, unless the environment says that it runs in DBOS Cloud.
   *
   * @param exactlyOnce whether the two writes are transactional steps. A plain step is cheaper, and
   *     writes twice if a crash follows its commit.
   */
  Way dbos(DataSource application, DataSource own, boolean exactlyOnce) {
    if (System.getenv("DBOS__CLOUD") != null) {
      throw new IllegalStateException("Unset DBOS__CLOUD, or DBOS contacts its cloud service.");
    }
    DBOS dbos = closing(new DBOS(DBOSConfig.defaults("bench").withDataSource(own)));
    Transfers proxy =
        dbos.registerProxy(Transfers.class, new DbosTransfers(dbos, application, exactlyOnce));
    dbos.launch();
    return id -> {
      try (var context = new WorkflowOptions(id).setContext()) {
        proxy.transfer(new Payment(id, 1200));
      }
    };
  }

  /** The application's two writes alone, with nothing that survives a crash between them. */
  Way unguarded(DataSource application) {
    return id -> {
      var payment = new Payment(id, 1200);
      commit(application, "ledger", payment);
      commit(application, "settlement", payment);
    };
  }

  <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  @Override
  public void close() {
    while (!opened.isEmpty()) {
      Io.get(
          () -> {
            opened.pop().close();
            return true;
          });
    }
  }

  /** The workflow. */
  public static final class DbosTransfers implements Transfers {
    private final DBOS dbos;
    private final DataSource application;
    private final JdbcStepFactory transactions;
    private final boolean exactlyOnce;

    DbosTransfers(DBOS dbos, DataSource application, boolean exactlyOnce) {
      this.dbos = dbos;
      this.application = application;
      this.exactlyOnce = exactlyOnce;
      transactions = new JdbcStepFactory(dbos, application);
    }

    @Workflow
    @Override
    public String transfer(Payment payment) throws SQLException {
      write("open", "ledger", payment);
      String charge = dbos.runStep(() -> charge(payment), "charge");
      Number row = write("settle", "settlement", payment);
      dbos.runStep(() -> true, "mail");
      return row + " " + charge;
    }

    private Number write(String step, String table, Payment payment) throws SQLException {
      return exactlyOnce
          ? transactions.txStep((Connection connection) -> insert(connection, table, payment), step)
          : dbos.runStep(() -> commit(application, table, payment), step);
    }
  }

  private static String charge(Payment payment) {
    return "charge-" + payment.id();
  }

  private static long commit(DataSource pool, String table, Payment payment) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return insert(connection, table, payment);
    }
  }

  private static long insert(Connection connection, String table, Payment payment)
      throws SQLException {
    try (PreparedStatement insert =
        connection.prepareStatement(
            "insert into " + table + " (transfer, cents) values (?, ?) returning id")) {
      insert.setString(1, payment.id());
      insert.setLong(2, payment.cents());
      try (ResultSet row = insert.executeQuery()) {
        return row.next() ? row.getLong(1) : 0;
      }
    }
  }
}
