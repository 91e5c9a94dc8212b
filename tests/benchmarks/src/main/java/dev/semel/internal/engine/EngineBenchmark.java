package dev.semel.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.internal.Digest;
import dev.semel.internal.content.FieldRules;
import dev.semel.internal.content.JsonDigest;
import dev.semel.internal.content.KeyValues;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.EntryCodec;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Keys;
import dev.semel.internal.record.Result;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.Policy;
import dev.semel.internal.run.Report;
import dev.semel.internal.run.Sender;
import dev.semel.internal.run.Verdict;
import dev.semel.internal.settings.Config;
import dev.semel.memory.MemoryStore;
import dev.semel.store.RecordId;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * The record codec, and the engine on the memory store. It is in their package to reach the codec.
 */
@State(org.openjdk.jmh.annotations.Scope.Benchmark)
public class EngineBenchmark {
  private final MemoryStore store = MemoryStore.withBudget(2L << 30);
  private final Engine engine = new Engine(new Config(), store, null);
  private final Policy policy = Policy.of(new Config());
  private final Fingerprint fingerprint = Fingerprint.of(new Digest()).implying(spelling());
  private final Result result = new Result(dev.semel.bench.Order.json(), () -> new byte[0]);
  private final EntryCodec codec = new EntryCodec(List.of(), false);
  private final RecordId id = Keys.ofOperation("semel", "any", "any");
  private final Entry entry =
      new Entry(fingerprint, 0, new Entry.Finished(dev.semel.bench.Order.json(), true));
  private final byte[] encoded = codec.encode(id, entry);
  private long keys;

  @Setup(org.openjdk.jmh.annotations.Level.Iteration)
  public void storeOneRecord() {
    store.clear();
    keys = 0;
    firstRun();
  }

  @Benchmark
  public byte[] encode() {
    return codec.encode(id, entry);
  }

  @Benchmark
  public Object decode() {
    return codec.unpack(id, codec.decode(encoded), fingerprint);
  }

  @Benchmark
  public void firstRun() {
    ((Verdict.Proceed) begin(keys++))
        .run()
        .end(Report.of(Report.End.RETURNED), () -> result)
        .join();
  }

  @Benchmark
  public byte[] replay() {
    return ((Verdict.Replay) begin(0)).result();
  }

  private static byte[] spelling() {
    return requireNonNull(
            JsonDigest.of(dev.semel.bench.Order.json(), UTF_8, FieldRules.NONE, new KeyValues()))
        .text();
  }

  private Verdict begin(long number) {
    String key = Long.toString(number);
    return engine.begin(
        new Call(
            Keys.id("semel", List.of(), List.of(key)),
            key,
            fingerprint,
            "bench",
            policy,
            Sender.TRUSTED),
        null);
  }
}
