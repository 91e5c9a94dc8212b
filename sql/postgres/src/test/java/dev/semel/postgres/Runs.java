package dev.semel.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Io;
import dev.semel.store.Lease;
import dev.semel.store.Listing;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.UnsettledRun;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** A store, and runs on it in each state that the tests of the list need. */
final class Runs implements AutoCloseable {
  static final String NAMESPACE = "runs";
  static final Duration LONG = Duration.ofMinutes(5);
  static final byte[] DATA = {1, 2};
  static final Listing DUE = new Listing(Instant.ofEpochMilli(1000), "queue", Duration.ZERO);
  static final String V1 = script("R__semel_1_record.sql");
  static final String V2 = script("R__semel_2_recovery.sql");

  final Store store;

  Runs(String url) {
    store = PostgresStore.open(url);
  }

  /** Rows of runs that have finished. */
  static String finishedRows(int count) {
    return "insert into semel_record select 'runs', md5(n::text) || '12345678901', 'completed', n,"
        + " now(), now() + interval '1 day', repeat('x', 200)::bytea from generate_series(1, "
        + count
        + ") n";
  }

  static Lease lease(Duration duration) {
    var digest = new byte[32];
    ThreadLocalRandom.current().nextBytes(digest);
    String reference = Base64.getUrlEncoder().withoutPadding().encodeToString(digest);
    return new Lease(
        new RecordId(NAMESPACE, reference), ThreadLocalRandom.current().nextLong(), duration, LONG);
  }

  static Lease rival(Lease lease) {
    return new Lease(lease.id(), ThreadLocalRandom.current().nextLong(), LONG, LONG);
  }

  Lease claim(Lease lease, boolean resumable) {
    assertThat(store.claim(lease, LONG, resumable, DATA).join().owner()).isEqualTo(lease.owner());
    return lease;
  }

  Lease finish() {
    Lease run = claim(lease(LONG), false);
    assertThat(store.complete(run, DATA).join()).isTrue();
    return run;
  }

  /** Its owner has died at once. */
  Lease lose() {
    Lease run = claim(lease(LONG), false);
    store.renew(new Lease(run.id(), run.owner(), Duration.ZERO, LONG)).join();
    return run;
  }

  Lease listedWithAStep() {
    Lease run = claim(lease(LONG), true);
    assertThat(store.appendStep(run, 0, DATA).join()).isTrue();
    assertThat(store.abandon(run, DATA, DUE).join()).isTrue();
    return run;
  }

  List<RecordId> lost() {
    return store.lost(NAMESPACE, 100).join().stream().map(UnsettledRun::id).toList();
  }

  List<RecordId> listed() {
    return store.page(NAMESPACE, null, 100).join().stream().map(UnsettledRun::id).toList();
  }

  long total() {
    return store.totals(NAMESPACE).join().count();
  }

  @Override
  public void close() {
    store.close();
  }

  private static String script(String name) {
    return Io.get(
        () -> {
          try (InputStream script = Runs.class.getResourceAsStream("migration/" + name)) {
            return new String(script.readAllBytes(), UTF_8);
          }
        });
  }
}
