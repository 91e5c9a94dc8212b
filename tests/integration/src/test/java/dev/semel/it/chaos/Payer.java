package dev.semel.it.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Decision;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Keys;
import dev.semel.internal.record.Result;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.Policy;
import dev.semel.internal.run.Report;
import dev.semel.internal.run.Sender;
import dev.semel.internal.run.Verdict;
import dev.semel.internal.settings.Config;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;

/** One node with the default settings, whose handler counts its runs and answers with noise. */
final class Payer implements AutoCloseable {
  final Map<String, Integer> runs = new ConcurrentHashMap<>();

  /** The size of the responses. */
  volatile int bytes = 100;

  private final Engine engine;
  private final Policy policy;

  /** Takes settings as {@code name=value}. */
  Payer(Store store, String... settings) {
    var config = new Config();
    config.set("shutdown-wait", "0s");
    for (String setting : settings) {
      String[] pair = setting.split("=", 2);
      config.set(pair[0], pair[1]);
    }
    engine = new Engine(config, store, null);
    policy = Policy.of(config);
  }

  static RecordId id(String key) {
    return Keys.id("semel", List.of("payer"), List.of(key));
  }

  Decision pay(String key) {
    return pay(key, () -> {});
  }

  Decision pay(String key, Runnable work) {
    Verdict verdict =
        engine.begin(new Call(id(key), key, Fingerprint.ANY, "pay", policy, Sender.TRUSTED), null);
    if (verdict instanceof Verdict.Proceed proceed) {
      runs.merge(key, 1, Integer::sum);
      work.run();
      proceed
          .run()
          .end(
              Report.of(Report.End.RETURNED),
              () -> new Result(noise(key, bytes), () -> new byte[0]))
          .join();
    } else if (verdict instanceof Verdict.Replay replay) {
      assertThat(replay.result()).isEqualTo(noise(key, replay.result().length));
    }
    return verdict.decision();
  }

  private static byte[] noise(String key, int length) {
    var noise = new byte[length];
    new Random(key.hashCode()).nextBytes(noise);
    return noise;
  }

  @Override
  public void close() {
    engine.close();
  }
}
