package dev.semel.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import dev.semel.Semel;
import dev.semel.internal.record.Keys;
import dev.semel.postgres.Deployment.Source;
import dev.semel.rig.Database;
import dev.semel.rig.Logs;
import dev.semel.rig.PgBouncer;
import dev.semel.rig.PostgresServer;
import dev.semel.store.Store;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

/** Poolers, pools and the driver's options, as applications set them up. */
class ConnectionsTest {
  private final Database database = PostgresServer.shared().newDatabase();

  @ParameterizedTest
  @CsvSource({"session,URL", "transaction,URL", "transaction,HIKARI", "transaction,OTHER_POOL"})
  void pgBouncerWorksWithThePlainUrl(String mode, Source source) throws Exception {
    try (var pooler = new PgBouncer(database, mode);
        var app = new Deployment(source, pooler.database().url())) {
      app.expectServes(app.leased, 100);
      if (source == Source.URL) {
        app.expectServes(app.transactional, 100);
      }
    }
  }

  @Test
  void applicationsOwnConnectionsBehindPgBouncerAreToldTheirOption() throws Exception {
    try (var pooler = new PgBouncer(database, "transaction");
        var logs = new Logs()) {
      String url = pooler.database().url();
      try (var app = new Deployment(Source.HIKARI, url + "&prepareThreshold=0")) {
        app.expectServes(app.transactional, 100);
      }
      assertThat(logs.text()).doesNotContain("prepareThreshold=0");

      new Deployment(Source.HIKARI, url).close();
      assertThat(logs.text()).containsOnlyOnce("prepareThreshold=0");
    }
  }

  @Test
  void whatPgBouncerRefusesForGoodStopsStartUp() {
    try (var pooler = new PgBouncer(database, "transaction")) {
      String url = pooler.database().url();

      expectStops(url + "&currentSchema=shop", "search_path");
      expectStops(url.replace("/test", "/absent"), "no such database");
      expectStops(url.replace("user=postgres", "user=nobody"), "authentication failed");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "prepareThreshold=-1",
        "prepareThreshold=0",
        "prepareThreshold=1",
        "preferQueryMode=simple",
        "preferQueryMode=extendedForPrepared",
        "preferQueryMode=extendedCacheEverything",
        "autosave=always",
        "autosave=always&cleanupSavepoints=true",
        "autosave=conservative",
        "stringtype=unspecified",
        "binaryTransfer=false",
        "defaultRowFetchSize=1",
        "reWriteBatchedInserts=true"
      })
  void driversOptionChangesNothing(String option) throws Exception {
    for (String isolation : new String[] {"read committed", "serializable"}) {
      database.execute(
          "alter database "
              + database.name()
              + " set default_transaction_isolation = '"
              + isolation
              + "'");
      try (var app = new Deployment(Source.URL, database.url() + "&" + option)) {
        app.expectServes(app.leased, 24);
        app.expectServes(app.transactional, 24);
      }
    }
  }

  @Test
  void passwordFromGetCredentialsIsFollowed() {
    String user = "vault_" + database.name();
    var password = new AtomicReference<>("old");
    database.execute("create user " + user + " superuser password 'old'");
    try (var pool =
        new HikariDataSource() {
          @Override
          public Credentials getCredentials() {
            return Credentials.of(user, password.get());
          }
        }) {
      pool.setJdbcUrl(database.url().replace("user=postgres&", ""));
      try (Store store = PostgresStore.using(pool)) {
        store.find(Keys.ofOperation("semel", "any", "any")).join();

        database.execute("alter user " + user + " password 'new'");
        password.set("new");
        database.execute(
            "select pg_terminate_backend(pid, 5000) from pg_stat_activity where usename = '"
                + user
                + "'");

        assertThat(store.find(Keys.ofOperation("semel", "any", "any")).join()).isEmpty();
      }
    }
  }

  @Test
  void applicationsLoginTimeoutsAndPropertiesStayAsTheyAre() throws SQLException {
    int before = DriverManager.getLoginTimeout();
    var server = new PGSimpleDataSource();
    server.setUrl(database.url());
    server.setLoginTimeout(77);
    try (var byUrl = new HikariDataSource();
        var byDataSource = new HikariDataSource()) {
      byUrl.setJdbcUrl(database.url());
      byDataSource.setDataSource(server);
      DriverManager.setLoginTimeout(77);

      for (DataSource application : new DataSource[] {byUrl, byDataSource, server}) {
        try (Store store = PostgresStore.using(application)) {
          store.find(Keys.ofOperation("semel", "any", "any")).join();
        }
      }

      assertThat(DriverManager.getLoginTimeout()).isEqualTo(77);
      assertThat(server.getLoginTimeout()).isEqualTo(77);
      assertThat(byUrl.getDataSourceProperties()).isEmpty();
    } finally {
      DriverManager.setLoginTimeout(before);
    }
  }

  private static void expectStops(String url, String words) {
    assertThatThrownBy(() -> Semel.builder().store(url).build().close())
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(words);
  }
}
