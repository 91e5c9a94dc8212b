package dev.semel.mysql;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.internal.record.Keys;
import dev.semel.rig.Database;
import dev.semel.rig.Logs;
import dev.semel.rig.MySqlServer;
import dev.semel.store.Lease;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** On a server of its own, with a small packet and a binary log. */
class ServerSettingsTest {
  private static final int PACKET = 2 << 20;
  private static final Duration HOUR = Duration.ofHours(1);

  @AutoClose
  static final MySqlServer server =
      new MySqlServer("max-allowed-packet=" + PACKET, "log-bin=log", "server-id=1");

  private final Database database = server.newDatabase();

  @AfterEach
  void restore() {
    database.execute(
        "set global read_only = off, global binlog_format = row, global"
            + " innodb_flush_log_at_trx_commit = 2");
  }

  @Test
  void packetBelowMaxResponseIsNamed() {
    try (Semel semel = Semel.builder().store(database.url()).build()) {
      assertThatThrownBy(() -> semel.operation("test", String.class).with("max-response", "2MB"))
          .hasMessageContainingAll("max_allowed_packet is 2097152", "'max-response'");
    }
  }

  /** A driver sends a zero byte as two characters. */
  @ParameterizedTest
  @ValueSource(strings = {"mysql", "mariadb"})
  void resultIsKeptWholeUpToThePacketAndRefusedBeyond(String driver) {
    var data = new byte[PACKET - 5000];
    new Random(1).ints(1000, 0, data.length).forEach(at -> data[at] = (byte) at);
    var lease = new Lease(Keys.ofOperation("semel", "any", "any"), 1, HOUR, HOUR);
    try (Store store = MySqlStore.open(database.url(driver) + "&sessionVariables=sql_mode=''")) {
      store.claim(lease, new byte[1]).join();

      assertThatThrownBy(store.complete(lease, new byte[PACKET + 1])::join)
          .cause()
          .hasFieldOrPropertyWithValue("kind", StoreException.Kind.FULL);
      assertThat(store.complete(lease, data).join()).isTrue();
      assertThat(store.find(lease.id()).join().orElseThrow().data()).isEqualTo(data);
    }
  }

  @Test
  void logThatACrashWouldCutIsNamed() {
    database.execute("set global innodb_flush_log_at_trx_commit = 0");

    SetUpTest.expectStops(database.url(), "innodb_flush_log_at_trx_commit is 0");
  }

  @Test
  void statementBasedLogIsNamed() {
    database.execute("set global binlog_format = statement");

    SetUpTest.expectStops(database.url(), "binlog_format is STATEMENT");
  }

  /** The server itself would let {@code root} write. */
  @ParameterizedTest
  @CsvSource({"mariadb,root", "mysql,root", "mariadb,plain", "mysql,plain"})
  void readOnlyServerIsNamedReplaysRefusesAndComesBack(String driver, String user) {
    database.execute(
        "create user if not exists plain@'127.0.0.1'; grant all on "
            + database.name()
            + ".* to plain@'127.0.0.1'");
    String url = database.url(driver).replace("root", user);
    var runs = new AtomicInteger();
    Operation.Work<Integer, RuntimeException> work = attempt -> runs.incrementAndGet();
    try (Semel semel = Semel.builder().store(url).build()) {
      semel.operation("test", Integer.class).run("finished", work);
    }
    database.execute("set global read_only = on");

    try (var logs = new Logs();
        Semel semel = Semel.builder().store(url).build()) {
      assertThat(logs.text()).contains("The database server is read-only");
      Operation<Integer> leased = semel.operation("test", Integer.class);
      List<Operation<Integer>> both = List.of(leased, leased.with("transactional", "true"));
      for (Operation<Integer> each : both) {
        assertThat(each.run("finished", work)).isEqualTo(new Outcome.Done<>(1, true));
        assertThat(each.run("new", work)).isInstanceOf(Outcome.StoreUnavailable.class);
      }
      assertThat(runs).hasValue(1);

      database.execute("set global read_only = off");
      both.forEach(
          each ->
              until(
                  () -> each.run("new " + both.indexOf(each), work),
                  Outcome.Done.class::isInstance));
      assertThat(runs).hasValue(3);
    }
  }

  /** The sessions' clocks stand two seconds apart, on either side of a change of the hour. */
  @ParameterizedTest
  @ValueSource(strings = {"2027-03-28T01:00:00Z", "2027-10-31T01:00:00Z"})
  void leaseIsRightAcrossSummerTimeAndInAnyZone(Instant change) {
    defineBerlin();
    var lease = new Lease(Keys.ofOperation("semel", "any", "any"), 1, Duration.ofSeconds(30), HOUR);
    try (HikariDataSource before = poolAt(change.minusSeconds(1), "Berlin");
        Store store = MySqlStore.using(before)) {
      store.claim(lease, new byte[1]).join();
    }

    for (String zone : List.of("Berlin", "+13:00")) {
      assertThat(stateAt(change.plusSeconds(1), zone)).isEqualTo(StoredRecord.State.RUNNING);
      assertThat(stateAt(change.plusSeconds(30), zone)).isEqualTo(StoredRecord.State.LAPSED);
    }
  }

  private StoredRecord.State stateAt(Instant time, String zone) {
    try (HikariDataSource pool = poolAt(time, zone);
        Store store = MySqlStore.using(pool)) {
      return store.find(Keys.ofOperation("semel", "any", "any")).join().orElseThrow().state();
    }
  }

  private HikariDataSource poolAt(Instant time, String zone) {
    HikariDataSource pool = Pools.on(database.url(), 1);
    pool.setConnectionInitSql(
        "set time_zone = '" + zone + "', timestamp = " + time.getEpochSecond());
    return pool;
  }

  private void defineBerlin() {
    database.execute(
        """
        replace into mysql.time_zone values (1, 'N');
        replace into mysql.time_zone_name values ('Berlin', 1);
        replace into mysql.time_zone_transition_type values (1, 0, 3600, 0, 'CET'), (1, 1, 7200, 1, 'CEST');
        replace into mysql.time_zone_transition values (1, 1806195600, 1), (1, 1824944400, 0)
        """);
  }
}
