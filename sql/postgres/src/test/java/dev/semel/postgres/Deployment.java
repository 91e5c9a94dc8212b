package dev.semel.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.rig.Wait;
import dev.semel.store.Store;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/** An application with a leased and a transactional operation, which counts their runs. */
final class Deployment implements AutoCloseable {
  /** How the store gets its connections. */
  enum Source {
    URL,
    HIKARI,
    OTHER_POOL
  }

  final AtomicInteger runs = new AtomicInteger();
  final Operation<String> leased;
  final Operation<String> transactional;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  Deployment(Source source, String url) {
    Store store =
        closing(
            switch (source) {
              case URL -> PostgresStore.open(url);
              case HIKARI -> PostgresStore.using(pool(url));
              case OTHER_POOL -> PostgresStore.using(disguised(pool(url)));
            });
    Semel semel = closing(Semel.builder().store(store).set("shutdown-wait", "0s").build());
    leased = semel.operation("leased", String.class);
    transactional = semel.operation("transactional", String.class).with("transactional", "true");
  }

  /** The work returns its key. */
  Outcome<String> run(Operation<String> operation, String key) {
    return operation.run(
        key,
        attempt -> {
          runs.incrementAndGet();
          return key;
        });
  }

  /** New keys run once and are replayed, from several threads. */
  void expectServes(Operation<String> operation, int keys) {
    int before = runs.get();
    Wait.forAll(
        keys,
        4,
        i -> {
          String key = UUID.randomUUID().toString();
          assertThat(run(operation, key)).isEqualTo(new Outcome.Done<>(key, false));
          return assertThat(run(operation, key)).isEqualTo(new Outcome.Done<>(key, true));
        });
    assertThat(runs).hasValue(before + keys);
  }

  @Override
  public void close() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  private DataSource pool(String url) {
    HikariDataSource pool = closing(new HikariDataSource());
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(5);
    return pool;
  }

  private static DataSource disguised(DataSource pool) {
    return (DataSource)
        Proxy.newProxyInstance(
            Deployment.class.getClassLoader(),
            new Class<?>[] {DataSource.class},
            (proxy, method, arguments) ->
                method.getName().equals("isWrapperFor") ? false : method.invoke(pool, arguments));
  }

  private <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }
}
