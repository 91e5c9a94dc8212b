package dev.semel.mysql;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.util.Throwables.getStackTrace;

import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.internal.record.Keys;
import dev.semel.rig.Child;
import dev.semel.rig.Database;
import dev.semel.rig.Io;
import dev.semel.rig.Logs;
import dev.semel.rig.MySqlServer;
import dev.semel.rig.Wait;
import dev.semel.store.Store;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SetUpTest {
  private static final Outcome<String> RAN = new Outcome.Done<>("ran", false);
  private static final Outcome<String> REPLAYED = new Outcome.Done<>("ran", true);

  private final Database database = MySqlServer.shared().newDatabase();

  @Test
  void nodesThatStartAtOnceCreateTheTablesOnce() {
    var start = new CyclicBarrier(8);

    Wait.forAll(
        8,
        8,
        node -> {
          Io.get(start::await);
          try (Store store = MySqlStore.open(database.url())) {
            return store.find(Keys.ofOperation("semel", "any", "any")).join();
          }
        });

    assertThat(database.column("show tables")).containsExactly("semel_record", "semel_step");
  }

  @Test
  void shippedSchemaServesWithCreationOff() throws IOException {
    String url = database.url() + "&createschema=FALSE";
    expectStops(url, "R__semel_1_record.sql");

    try (InputStream script = getClass().getResourceAsStream("migration/R__semel_1_record.sql")) {
      database.execute(new String(script.readAllBytes(), UTF_8));
    }

    assertThat(runOnce(url)).isEqualTo(RAN);
  }

  @Test
  void missingRightsAreNamedWithTheirCure() {
    String user = "'user_" + database.name() + "'@'127.0.0.1'";
    database.execute("create user " + user + " identified by 's3cret'");
    database.execute("grant select on " + database.name() + ".* to " + user);
    String url = database.url().replace("root", "user_" + database.name()) + "&password=s3cret";

    expectStops(url + "x", "Access denied");
    expectStops(database.url().replace("/test", "/absent"), "Unknown database");
    expectStops(url, "may not create it");
    runOnce(database.url());
    database.execute(
        "grant all on semel_step to " + user + "; grant insert on semel_record to " + user);
    expectStops(url, "grant update, delete on semel_record to " + user);
    database.execute("grant update, delete on semel_record to " + user);

    assertThat(runOnce(url)).isEqualTo(REPLAYED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "semel_record engine = MyISAM|alter table semel_record engine = InnoDB",
        "semel_step engine = MyISAM|alter table semel_step engine = InnoDB",
        "semel_record modify data blob not null|modify data longblob",
        "semel_record modify reference varchar(64) not null|modify reference varbinary(64)",
        "semel_record drop primary key, add primary key (namespace, reference, owner)|primary key"
      })
  void tableThatWillNotDoIsNamed(String change, String cure) {
    runOnce(database.url());
    database.execute("alter table " + change);

    expectStops(database.url(), cure);
  }

  @Test
  void applicationsTableThatCannotRollBackIsNamed() {
    database.execute("create table orders (n int) engine = MyISAM; create view recent as select 1");
    try (var logs = new Logs()) {
      assertThat(runOnce(database.url())).isEqualTo(RAN);
      assertThat(logs.text()).contains("These tables are not InnoDB: orders.");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "me:s3cret@127.0.0.1:PORT/shop,mysql,looks like",
    "127.0.0.1:PORT?password=s3cret,mariadb,looks like",
    "127.0.0.1:PORT/shop?password=s3cret%,mysql,%25",
    "127.0.0.1:PORT/shop?password=s3cret&poolSize=0,mariadb,poolSize",
    "127.0.0.1:PORT/shop?password=s3cret&sslMode=maybe,mariadb,maybe",
    "127.0.0.1:PORT/shop?password=s3cret&sslMode=maybe,mysql,maybe"
  })
  void wrongUrlIsNamedWithoutItsPassword(String rest, String driver, String words) {
    expectStops("jdbc:" + driver + "://" + rest.replace("PORT", "" + database.port()), words);
  }

  @ParameterizedTest
  @CsvSource({
    "mysql,mysql-connector,result=ran",
    "mariadb,mariadb-java,result=ran",
    "mysql,mysql-connector|mariadb-java,Add the dependency com.mysql:mysql-connector-j or"
  })
  void otherDriverServesAndNoDriverIsNamed(String scheme, String missing, String output) {
    String path =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> !entry.matches(".*(" + missing + ").*"))
            .collect(Collectors.joining(File.pathSeparator));
    try (Child child = Child.java("-cp", path, Main.class.getName(), database.url(scheme))) {
      child.exitCode();
      assertThat(child.output()).contains(output);
    }
  }

  @Test
  void startsWhileTheServerIsDownAndKeepsRecordsThroughItsCrash() {
    try (var server = new MySqlServer()) {
      String url = server.newDatabase().url();
      server.crash();
      try (Semel semel = Semel.builder().store(url).build()) {
        Operation<String> plain = semel.operation("plain", String.class);
        List<Operation<String>> both =
            List.of(plain, semel.operation("other", String.class).with("transactional", "true"));
        assertThat(plain.run("key", attempt -> "never"))
            .isInstanceOf(Outcome.StoreUnavailable.class);

        server.start();
        both.forEach(each -> until(() -> each.run("key", attempt -> "ran"), RAN::equals));
        server.crash();
        server.start();

        for (Operation<String> each : both) {
          assertThat(
                  until(() -> each.run("key", attempt -> "again"), Outcome.Done.class::isInstance))
              .isEqualTo(REPLAYED);
        }
      }
    }
  }

  static void expectStops(String url, String words) {
    assertThatThrownBy(() -> runOnce(url))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(words)
        .satisfies(failure -> assertThat(getStackTrace(failure)).doesNotContain("s3cret"));
  }

  private static Outcome<String> runOnce(String url) {
    try (Semel semel = Semel.builder().store(url).build()) {
      return semel.operation("test", String.class).run("key", attempt -> "ran");
    }
  }

  static final class Main {
    public static void main(String[] arguments) {
      try (Semel semel = Semel.builder().store(arguments[0]).build()) {
        System.out.println(semel.operation("test", String.class).run("key", attempt -> "ran"));
      }
    }

    private Main() {}
  }
}
