package dev.semel.it.transfers;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.ResumableOperation;
import dev.semel.Semel;
import dev.semel.Steps;
import dev.semel.rig.Child;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.function.Function;
import javax.sql.DataSource;

/** A small JVM that makes the transfer whose id is the path of a request. */
final class TransferNode implements AutoCloseable {
  enum Mode {
    STEPS,
    /** The provider hears of each point that a run reaches. */
    WATCHED_STEPS,
    /** The same code with {@code unknown-outcome=rerun}, and steps that remember nothing. */
    NO_STEPS
  }

  final String name;
  final int port;
  final Child process;

  TransferNode(String name, String store, Provider provider, Mode mode, String lease) {
    this.name = name;
    process =
        Child.main(
                TransferNode.class,
                name,
                store,
                Integer.toString(provider.port()),
                mode.name(),
                lease)
            .awaitOutput(" is my port");
    port = Integer.parseInt(process.output().replaceAll("(?s).*\\b(\\d+) is my port.*", "$1"));
  }

  Http transfer(String id) {
    return Http.post(port, "/" + id);
  }

  @Override
  public void close() {
    process.close();
  }

  public static void main(String[] arguments) {
    // The JDK would send a mail again by itself, if its connection broke.
    System.setProperty("sun.net.http.retryPost", "false");
    String store = arguments[1];
    Mode mode = Mode.valueOf(arguments[3]);
    var transfer =
        new Transfer(
            arguments[0],
            Integer.parseInt(arguments[2]),
            store.startsWith("jdbc:"),
            mode == Mode.WATCHED_STEPS);
    Semel semel =
        Semel.builder()
            .store(store)
            .set("lease", arguments[4])
            .set("store-timeout", "10s")
            .set("sweep-interval", "200ms")
            .set("resume-pause", "50ms")
            .build();
    Function<String, Outcome<String>> run =
        mode == Mode.NO_STEPS ? withoutSteps(semel, transfer, store) : withSteps(semel, transfer);
    var endpoint = new Endpoint(0, path -> reply(run, path.get(0)));
    System.out.println(endpoint.port() + " is my port");
  }

  private static Function<String, Outcome<String>> withSteps(Semel semel, Transfer transfer) {
    ResumableOperation<String, String> operation =
        semel
            .resumable(
                "transfer",
                String.class,
                String.class,
                (id, attempt) -> transfer.run(id, attempt.steps()))
            .failingOn(Transfer.Refused.class);
    return id -> operation.run(id, id);
  }

  private static Function<String, Outcome<String>> withoutSteps(
      Semel semel, Transfer transfer, String database) {
    var pool = new HikariDataSource();
    pool.setJdbcUrl(database);
    Operation<String> operation =
        semel.operation("transfer", String.class).with("unknown-outcome", "rerun");
    return id ->
        operation.run(
            id, attempt -> Io.get(() -> transfer.run(id, forgetful(pool, attempt.derivedKey()))));
  }

  /** Each step simply does its work, on a connection of its own or with the run's derived key. */
  @SuppressWarnings("unchecked")
  private static Steps forgetful(DataSource pool, String key) {
    return (Steps)
        Proxy.newProxyInstance(
            Steps.class.getClassLoader(),
            new Class<?>[] {Steps.class},
            (proxy, method, arguments) -> {
              if (method.getName().startsWith("undo")) {
                return null;
              }
              var work = (Steps.Work<Object, Object, Exception>) arguments[2];
              if (!method.getName().equals("inTransaction")) {
                return work.run(key);
              }
              try (Connection connection = pool.getConnection()) {
                return work.run(connection);
              }
            });
  }

  private static Endpoint.Reply reply(Function<String, Outcome<String>> run, String id) {
    Outcome<String> outcome;
    try {
      outcome = run.apply(id);
    } catch (Transfer.Refused refused) {
      return new Endpoint.Reply(402, "refused");
    } catch (RuntimeException e) {
      e.printStackTrace();
      return new Endpoint.Reply(503, e.toString());
    }
    if (outcome instanceof Outcome.Done<String> done) {
      return new Endpoint.Reply(done.replayed() ? 200 : 201, done.result());
    }
    boolean later =
        outcome instanceof Outcome.InProgress || outcome instanceof Outcome.StoreUnavailable;
    return new Endpoint.Reply(later ? 409 : 500, outcome.toString());
  }
}
