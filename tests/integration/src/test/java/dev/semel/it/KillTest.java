package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Attempt;
import dev.semel.rig.Answer;
import dev.semel.rig.Child;
import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.SqlServer;
import dev.semel.rig.Wait;
import dev.semel.servlet.IdempotencyFilter;
import java.sql.Connection;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Kills real JVMs at random moments while clients retry. {@code scripts/stress} does it 200 times.
 */
class KillTest {
  private static final int CLIENTS = 8;

  @ParameterizedTest
  @MethodSource("dev.semel.rig.SqlServer#chosen")
  void everyKeyEndsWithOneRowThatItsResponseNames(SqlServer server) {
    Database database = Ledger.newDatabase(server);
    int kills = Integer.getInteger("kills", server.choose(4, 2));
    Map<String, Answer> answers = runWithKills(database, kills, true);

    assertThat(answers.values()).allMatch(answer -> answer.status() == 201);
    assertThat(
            answers.entrySet().stream()
                .map(each -> each.getKey() + "=" + each.getValue().text())
                .sorted()
                .toList())
        .isEqualTo(
            database.column("select concat(request, '=', id) from entry").stream()
                .sorted()
                .toList());
    System.out.printf(
        "kills: %d, transactional on %s: %d keys, each with one row%n",
        kills, database.product(), answers.size());
  }

  @Test
  void withoutTransactionalTheSameKillsLeaveOutcomesUnknown() {
    Database database = Ledger.newDatabase(SqlServer.POSTGRES);
    int kills = Math.min(Integer.getInteger("kills", 2), 20);
    Map<String, Answer> answers = runWithKills(database, kills, false);

    long unknown =
        answers.values().stream()
            .filter(answer -> answer.outcome().equals("500 outcome-unknown"))
            .count();
    assertThat(unknown).isPositive();
    assertThat(database.column("select request from entry")).doesNotHaveDuplicates();
    System.out.printf(
        "kills: %d, not transactional: %d keys, %d unknown%n", kills, answers.size(), unknown);
  }

  private Map<String, Answer> runWithKills(Database database, int kills, boolean transactional) {
    int port = Io.freePort();
    Map<String, Answer> answers = new ConcurrentHashMap<>();
    var stop = new AtomicBoolean();
    var clients =
        CompletableFuture.runAsync(
            () ->
                Wait.forAll(
                    CLIENTS,
                    CLIENTS,
                    client -> {
                      while (!stop.get()) {
                        String key = UUID.randomUUID().toString();
                        answers.put(key, Http.post(port, "/orders").key(key).settle());
                      }
                      return true;
                    }),
            task -> new Thread(task).start());
    var random = new Random(Long.getLong("seed", 1));
    try {
      for (int life = 0; life <= kills; life++) {
        try (Child node =
            Child.main(
                Server.class,
                Integer.toString(port),
                database.url(),
                Boolean.toString(transactional))) {
          int enough = answers.size() + 10 + random.nextInt(60);
          until(
              Duration.ofSeconds(90),
              () -> answers.size() >= enough || clients.isDone(),
              done -> done);
          if (life == kills) {
            stop.set(true);
            clients.join();
          }
        }
      }
    } finally {
      stop.set(true);
    }
    return answers;
  }

  static final class Server {
    public static void main(String[] arguments) throws InterruptedException {
      String url = arguments[1];
      boolean transactional = Boolean.parseBoolean(arguments[2]);
      var pool = new HikariDataSource();
      pool.setJdbcUrl(url);
      Handler writes =
          (request, response) -> {
            Attempt attempt = IdempotencyFilter.attempt(request).orElseThrow();
            try (Connection connection =
                transactional ? attempt.connection() : pool.getConnection()) {
              response.setStatus(201);
              response.getWriter().print(Ledger.insert(connection, attempt.key()));
            }
          };
      IdempotencyFilter guard =
          Site.settings("lease=2s", "store-timeout=10s")
              .store(SqlStores.using(pool))
              .transactional(transactional)
              .build();
      var unused = new Site(Container.JETTY, guard, Integer.parseInt(arguments[0]), writes);
      Thread.currentThread().join();
    }

    private Server() {}
  }
}
