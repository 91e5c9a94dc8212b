package dev.semel.it.chaos;

import dev.semel.internal.engine.Engine;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Keys;
import dev.semel.internal.record.Result;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.Inquiry;
import dev.semel.internal.run.Policy;
import dev.semel.internal.run.Report;
import dev.semel.internal.run.Run;
import dev.semel.internal.run.Sender;
import dev.semel.internal.run.Verdict;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.Settings;
import dev.semel.store.Isolation;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** A bare engine, called on the request's own thread. */
final class EngineFront implements Front {
  private final Engine engine;
  private final Duration lease;

  EngineFront(Store store, Duration lease) {
    this.lease = lease;
    var config = new Config();
    config.set("store-timeout", "400ms");
    config.set("shutdown-wait", "0s");
    engine = new Engine(config, store, null);
  }

  @Override
  public Turn begin(String key, boolean renewed, Supplier<Inquiry.Answer> reconciler) {
    var policy =
        new Policy(
            lease,
            Duration.ofHours(1),
            Duration.ofHours(2),
            renewed ? Duration.ofHours(1) : Duration.ofMillis(1),
            Duration.ZERO,
            false,
            false,
            null,
            false,
            false,
            Isolation.DEFAULT,
            Settings.RETRYABLE_STATUSES.initial(),
            Policy.KeySource.CHOSEN);
    var call =
        new Call(
            Keys.id("chaos", List.of("caller"), List.of(key)),
            "key",
            Fingerprint.ANY,
            "chaos",
            policy,
            Sender.TRUSTED);
    Verdict verdict = engine.begin(call, reconciler == null ? null : attempt -> reconciler.get());
    return new Turn(
        verdict.decision(),
        verdict instanceof Verdict.Replay replay ? replay.result() : null,
        verdict instanceof Verdict.Proceed proceed ? new OwnerOf(proceed.run()) : null);
  }

  @Override
  public void close() {
    engine.close();
  }

  private record OwnerOf(Run run) implements Owner {
    @Override
    public void complete(Result result) {
      run.end(Report.of(Report.End.RETURNED), () -> result).join();
    }

    @Override
    public void release() {
      run.attempt().release();
      run.abandon().join();
    }
  }
}
