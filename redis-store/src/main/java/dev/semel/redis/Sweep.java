package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.UnsettledRun;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks for a namespace's lost runs, and tidies its list. Each journal is searched by a call of its
 * own, so a shard that is down hides only its own runs.
 */
final class Sweep {
  private static final Logger log = LoggerFactory.getLogger(RedisStore.class);
  private static final long PATIENCE_SECONDS = 5;

  private final AtomicBoolean partlyBlind = new AtomicBoolean();
  private final Commands commands;
  private final Journal journal;
  private final UnsettledList list;
  private final KeyScan scan;
  private final String namespace;

  Sweep(Commands commands, Journal journal, UnsettledList list, String namespace) {
    this.commands = commands;
    this.journal = journal;
    this.list = list;
    this.namespace = namespace;
    scan = new KeyScan(commands, journal, list, namespace);
  }

  /** Goes on unless {@code preparation} finds the server misconfigured. */
  CompletableFuture<List<UnsettledRun>> lost(Request<Boolean> preparation, int limit) {
    CompletableFuture<Boolean> prepared = send(preparation.then(done -> list.tidy(namespace)));
    return prepared
        .exceptionallyCompose(
            failure ->
                Failures.unwrap(failure) instanceof StoreException known
                        && known.kind() == StoreException.Kind.MISCONFIGURED
                    ? failedFuture(failure)
                    : completedFuture(false))
        .thenCompose(
            tidied -> {
              scan.advance();
              List<CompletableFuture<List<UnsettledRun>>> searches =
                  journal.keysToSweep(namespace).stream()
                      .map(key -> send(new LostRuns(journal, list, namespace, key, limit).search()))
                      .toList();
              CompletableFuture<Void> all =
                  CompletableFuture.allOf(searches.toArray(CompletableFuture<?>[]::new));
              return all.thenCompose(done -> prepared)
                  .handle((done, failure) -> merge(searches, failure, limit));
            });
  }

  private List<UnsettledRun> merge(
      List<CompletableFuture<List<UnsettledRun>>> searches,
      @Nullable Throwable failure,
      int limit) {
    if (failure == null) {
      partlyBlind.set(false);
    } else if (searches.stream().allMatch(CompletableFuture::isCompletedExceptionally)) {
      throw Failures.unwrap(failure) instanceof StoreException known
          ? known
          : new StoreException(
              StoreException.Kind.UNSURE, commands + " did not answer in time", failure);
    } else if (partlyBlind.compareAndSet(false, true)) {
      log.warn(
          "A part of {} cannot be searched for lost runs: {}", commands, Failures.reason(failure));
    }
    Map<RecordId, UnsettledRun> lost = new LinkedHashMap<>();
    searches.stream()
        .filter(search -> !search.isCompletedExceptionally())
        .forEach(search -> search.join().forEach(run -> lost.put(run.id(), run)));
    return lost.values().stream().limit(limit).toList();
  }

  private <T> CompletableFuture<T> send(Request<T> request) {
    return commands.send(request).orTimeout(PATIENCE_SECONDS, SECONDS);
  }
}
