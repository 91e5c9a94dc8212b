package dev.semel.postgres;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.internal.record.Keys;
import dev.semel.rig.Database;
import dev.semel.rig.Io;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.Wait;
import dev.semel.store.Store;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SetUpTest {
  private final Database database = PostgresServer.shared().newDatabase();

  @Test
  void nodesThatStartAtOnceCreateOneTable() {
    var start = new CyclicBarrier(8);

    Wait.forAll(
        8,
        8,
        node -> {
          Io.get(start::await);
          try (Store store = PostgresStore.open(database.url())) {
            return store.find(Keys.ofOperation("semel", "any", "any")).join();
          }
        });

    assertThat(database.count("semel_record")).isZero();
  }

  @Test
  void shippedSchemaServesWithCreationOff() throws IOException {
    String url = database.url() + "&createschema=FALSE";

    for (String name : List.of("R__semel_1_record.sql", "R__semel_2_recovery.sql")) {
      expectStops(url, name);
      try (InputStream script = getClass().getResourceAsStream("migration/" + name)) {
        database.execute(new String(script.readAllBytes(), UTF_8));
      }
    }

    assertThat(runOnce(url)).isEqualTo(new Outcome.Done<>("ran", false));
  }

  @Test
  void missingRightsAreNamedWithTheirCure() {
    String user = "user_" + database.name();
    database.execute("create user " + user + " password 's3cret'");
    String url = database.url().replace("user=postgres", "user=" + user) + "&password=s3cret";

    expectStops(url + "x", "password authentication failed");
    expectStops(url.replace("&password=s3cret", ""), "password");
    expectStops(url.replace("/test", "/absent"), "does not exist");
    expectStops(url, "Grant create on the schema");
    runOnce(database.url());
    database.execute("grant select, insert on semel_record to " + user);
    expectStops(url, "grant update, delete on semel_record to " + user);
    database.execute("grant update, delete on semel_record to " + user);
    expectStops(url, "grant select, insert, update, delete on semel_step to " + user);
    database.execute("grant all on semel_unsettled, semel_step to " + user);

    assertThat(runOnce(url)).isEqualTo(new Outcome.Done<>("ran", true));
  }

  @ParameterizedTest
  @CsvSource({
    "jdbc:postgresql://me:s3cret@127.0.0.1/shop,looks like",
    "jdbc:postgresql://127.0.0.1?password=s3cret,looks like",
    "jdbc:postgresql://127.0.0.1:99999/shop?password=s3cret,looks like",
    "jdbc:postgresql://127.0.0.1/shop?password=s3cret%,%25",
    "jdbc:postgresql://127.0.0.1/shop?password=s3cret&poolSize=0,poolSize"
  })
  void wrongUrlIsNamedWithoutItsPassword(String url, String words) {
    expectStops(url, words);
  }

  @Test
  void rotatedPasswordOfTheApplicationsPoolIsFollowed() {
    String user = "rotating_" + database.name();
    database.execute("create user " + user + " superuser password 'old'");
    try (var pool = new HikariDataSource()) {
      pool.setJdbcUrl(database.url().replace("user=postgres&", ""));
      pool.setUsername(user);
      pool.setPassword("old");
      try (Store store = PostgresStore.using(pool)) {
        store.find(Keys.ofOperation("semel", "any", "any")).join();

        database.execute("alter user " + user + " password 'new'");
        pool.getHikariConfigMXBean().setPassword("new");
        database.execute(
            "select pg_terminate_backend(pid, 5000) from pg_stat_activity where usename = '"
                + user
                + "'");

        assertThat(store.find(Keys.ofOperation("semel", "any", "any")).join()).isEmpty();
      }
    }
  }

  @Test
  void startsWhileTheServerIsDownAndKeepsRecordsThroughItsCrash() {
    try (var server = new PostgresServer()) {
      String url = server.newDatabase().url();
      server.crash();
      try (Semel semel = Semel.builder().store(url).build()) {
        Operation<String> plain = semel.operation("plain", String.class);
        Operation<String> transactional =
            semel.operation("other", String.class).with("transactional", "true");
        assertThat(plain.run("key", attempt -> "never"))
            .isInstanceOf(Outcome.StoreUnavailable.class);
        assertThat(transactional.run("key", attempt -> "never"))
            .isInstanceOf(Outcome.StoreUnavailable.class);

        server.start();
        until(() -> transactional.run("key", attempt -> "first") instanceof Outcome.Done);
        until(() -> plain.run("key", attempt -> "first") instanceof Outcome.Done);
        server.crash();
        server.start();

        for (Operation<String> operation : List.of(plain, transactional)) {
          assertThat(
                  until(
                      () -> operation.run("key", attempt -> "second"),
                      Outcome.Done.class::isInstance))
              .isEqualTo(new Outcome.Done<>("first", true));
        }
      }
    }
  }

  @Test
  void twoNodesPurgeExpiredRowsAndNoOthers() {
    runOnce(database.url());
    database.execute(
        "insert into semel_record select 'old', n::text, 'completed', n, now(), now(), '' from"
            + " generate_series(1, 5000) n");

    try (Store one = PostgresStore.open(database.url());
        Store other = PostgresStore.open(database.url())) {
      until(() -> database.count("semel_record where namespace = 'old'") == 0);
    }

    assertThat(runOnce(database.url())).isEqualTo(new Outcome.Done<>("ran", true));
  }

  private static Outcome<String> runOnce(String url) {
    try (Semel semel = Semel.builder().store(url).build()) {
      return semel.operation("test", String.class).run("key", attempt -> "ran");
    }
  }

  private static void expectStops(String url, String words) {
    assertThatThrownBy(() -> runOnce(url))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(words)
        .satisfies(
            failure ->
                assertThat(org.assertj.core.util.Throwables.getStackTrace(failure))
                    .doesNotContain("s3cret"));
  }
}
