package dev.semel.it.transfers;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Semel;
import dev.semel.it.transfers.TransferNode.Mode;
import dev.semel.rig.Database;
import dev.semel.rig.SqlServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Kills one of two JVMs at random moments while they make transfers, half of which are refused
 * after the charge. {@code scripts/stress} does it 200 times. {@code -Dservers=MYSQL} picks the
 * databases.
 */
class KilledTransfersTest {
  private static final String UNFINISHED = "semel_record where state in ('running', 'abandoned')";

  @AutoClose private final Provider provider = new Provider();
  private final Random random = new Random(Long.getLong("seed", 1));
  private final List<TransferNode> nodes = new CopyOnWriteArrayList<>();
  private int lives;
  private int kills;

  static List<SqlServer> servers() {
    return List.of(System.getProperty("servers", "POSTGRES").split(",")).stream()
        .map(SqlServer::valueOf)
        .toList();
  }

  @AfterEach
  void stopNodes() {
    nodes.forEach(TransferNode::close);
  }

  @ParameterizedTest
  @MethodSource("servers")
  void noTransferIsDoubledUnfinishedOrInNeedOfAPerson(SqlServer server) {
    int wanted = Integer.getInteger("kills", 3);
    Database database = server.newDatabase(Transfer.SCHEMA);
    Clients clients = runWithKills(database, Mode.STEPS, done -> done == wanted);
    until(Duration.ofSeconds(90), () -> database.count(UNFINISHED), left -> left == 0);

    var books = new Books(database, provider);
    assertThat(books.faults(clients.answers)).isEmpty();
    try (Semel operator = Semel.builder().store(database.url()).build()) {
      assertThat(
              operator.operation("transfer", String.class).records().unsettled(null, 10).records())
          .isEmpty();
    }
    long unattended = books.begun().stream().filter(clients.givenUp::contains).count();
    assertThat(unattended).as("transfers that finished without their client").isPositive();
    assertThat(provider.refunds).isNotEmpty();
    System.out.printf(
        "kills: %d, steps on %s: %d transfers, %d refunded, %d finished without their client, no"
            + " fault%n",
        kills, database.product(), books.begun().size(), provider.refunds.size(), unattended);
  }

  @Test
  void sameCheckFailsOnTheSameCodeWithoutSteps() {
    int least = Math.min(Integer.getInteger("kills", 2), 20);
    Database database = SqlServer.POSTGRES.newDatabase(Transfer.SCHEMA);
    var books = new Books(database, provider);
    // A kill may happen to hit no transfer between two of its steps.
    Clients clients =
        runWithKills(
            database,
            Mode.NO_STEPS,
            done -> done == 20 || (done >= least && count(books.faults(Map.of()), "doubled") > 0));

    List<String> faults = books.faults(clients.answers);
    assertThat(faults).isNotEmpty();
    System.out.printf(
        "kills: %d, no steps: %d transfers, %d doubled, %d unfinished%n",
        kills, books.begun().size(), count(faults, "doubled"), count(faults, "unfinished"));
  }

  private static long count(List<String> faults, String kind) {
    return faults.stream().filter(fault -> fault.startsWith(kind)).count();
  }

  private Clients runWithKills(Database database, Mode mode, IntPredicate isEnough) {
    nodes.add(start(database, mode));
    nodes.add(start(database, mode));
    var clients = new Clients(nodes, mode == Mode.STEPS);
    try {
      for (; !isEnough.test(kills); kills++) {
        int which = random.nextInt(2);
        TransferNode victim = nodes.get(which);
        int enough = provider.callsBy(victim.name) + 10 + random.nextInt(30);
        clients.pause(false);
        until(Duration.ofSeconds(90), () -> provider.callsBy(victim.name), n -> n >= enough);
        victim.close();
        clients.pause(true);
        nodes.set(which, start(database, mode));
      }
    } finally {
      clients.stop();
    }
    return clients;
  }

  private TransferNode start(Database database, Mode mode) {
    return new TransferNode("node" + lives++, database.url(), provider, mode, "1s");
  }
}
