package dev.semel.it;

import static dev.semel.it.StoredSamples.ORDER;
import static dev.semel.it.StoredSamples.request;
import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.RecordStatus;
import dev.semel.Semel;
import dev.semel.StepStatus;
import dev.semel.concurrency.EditLocks;
import dev.semel.concurrency.Locks;
import dev.semel.it.StoredSamples.Declined;
import dev.semel.it.StoredSamples.Receipt;
import dev.semel.redis.RedisStore;
import dev.semel.rig.Wait;
import dev.semel.servlet.Caller;
import dev.semel.servlet.Records;
import dev.semel.servlet.Reply;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Saves what this tree stores for the {@link StoredSamples} as {@code target/stored-samples.json}.
 * At a release with a new format, run it by name and add the file to the tests' resources.
 */
class StoredSamplesWriter extends SiteTest {
  /** Derived keys and step keys, which are the same on every store. */
  private final Map<String, List<String>> keys = new TreeMap<>();

  @Test
  void write() throws IOException {
    Map<String, Object> file = new TreeMap<>(Map.of("keys", keys));
    for (String kind : List.of("redis", "postgres", "mysql")) {
      StoreImage image = StoreImage.start(kind, this::closing);
      Store store =
          closing(
              kind.equals("redis") ? RedisStore.open(image.url()) : SqlStores.open(image.url()));
      for (boolean encrypted : List.of(false, true)) {
        var samples = new StoredSamples(store, kind, encrypted);
        writeOperations(samples);
        writeRequests(samples, store);
      }
      String token = writeLocks(store);
      file.put(kind, new TreeMap<>(Map.of("lockToken", token, "content", image.saver().get())));
    }
    new ObjectMapper()
        .writer(
            new DefaultPrettyPrinter().withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE))
        .writeValue(new File("target/stored-samples.json"), file);
  }

  private void writeRequests(StoredSamples samples, Store store) {
    Site site = site(Container.TOMCAT, samples.filter());
    site.handler = samples.handler();
    Records records = site.guard.records();
    samples.broken = "ship";
    assertThat(
            outcomes(
                request(site.port, "finished"),
                request(site.port, "erased"),
                request(site.port, "hook").at("/orders/hooks"),
                request(site.port, "ledger").at("/orders/ledger"),
                StoredSamples.refund(site.port),
                StoredSamples.aliased(site.port, "1a2b"),
                request(site.port, "declared"),
                request(site.port, "thrown"),
                request(site.port, "resolved"),
                request(site.port, "advised"),
                request(site.port, "steps").at("/orders/steps")))
        .containsExactly(
            "201",
            "201",
            "201",
            "201",
            "201",
            "201",
            "201",
            "500",
            "500",
            "502",
            "503 interrupted");
    lose("swept", samples, store, records);
    // Each change by an operator starts a sweep.
    Reply reply = Reply.of(202).withBody("text/plain", "by hand".getBytes(UTF_8));
    until(() -> records.resolve(reference(records, "resolved"), reply));
    until(() -> records.erase(reference(records, "erased")));
    until(() -> records.unsettled(null, 10).records().size() == 8);
    site.handler = Handler.CREATES.after(gate);
    var unused = site.begin(request(site.port, "running"));
    lose("unswept", samples, store, records);
    for (String key : StoredFormat2Test.REQUEST_KEYS) {
      note(samples, key, records.find(reference(records, key)).orElseThrow());
    }
  }

  /** Has a node begin a request and fall silent. */
  private void lose(String key, StoredSamples samples, Store store, Records records) {
    var link = new Link(store);
    Site dying = site(Container.TOMCAT, samples.filter().store(link.store).set("lease", "1s"));
    dying.handler = Handler.CREATES.after(gate);
    var unused = dying.begin(request(dying.port, key));
    link.cut();
    until(
        () ->
            records.find(reference(records, key)).orElseThrow().state()
                == StoredRecord.State.LAPSED);
  }

  private void writeOperations(StoredSamples samples) {
    Semel node = closing(samples.operations("1h"));
    var charge = StoredSamples.charge(node);
    var unused = charge.run("paid", ORDER, attempt -> new Receipt("ch_0", 99, null));
    assertThatThrownBy(
            () ->
                charge.run(
                    "doubtful",
                    ORDER,
                    attempt -> {
                      throw new IOException();
                    }))
        .isInstanceOf(IOException.class);
    note(samples, "doubtful", charge.find("doubtful").orElseThrow());

    var transfers = samples.transfers(node);
    assertThatThrownBy(() -> transfers.run("declined", ORDER)).isInstanceOf(Declined.class);
    Map.of("unfinished", "ship", "step-in-doubt", "charge")
        .forEach(
            (key, step) -> {
              samples.broken = step;
              assertThatThrownBy(() -> transfers.run(key, ORDER)).hasMessageContaining("is down");
              var records = transfers.records();
              note(samples, key, records.find(records.reference(key)).orElseThrow());
              keys.put(
                  samples.namespace() + " " + key + " work",
                  List.of(samples.done.get(samples.done.size() - 1).split(" ", 3)[1]));
            });
  }

  private String writeLocks(Store store) {
    Locks locks = closing(Locks.on(store).lease(Duration.ofHours(1)).build());
    var held = new CountDownLatch(1);
    new Thread(
            () ->
                locks
                    .named("stock:1")
                    .call(
                        () -> {
                          held.countDown();
                          Wait.on(gate);
                          return true;
                        }))
        .start();
    Wait.on(held);
    return EditLocks.on(store, locks).lasting(Duration.ofHours(1)).acquire("product:1").lockToken();
  }

  private void note(StoredSamples samples, String key, RecordStatus status) {
    keys.put(
        samples.namespace() + " " + key,
        Stream.concat(Stream.of(status.derivedKey()), status.steps().stream().map(StepStatus::key))
            .toList());
  }

  private static String reference(Records records, String key) {
    return records.reference(Caller.named("ann"), key);
  }
}
