package dev.semel.internal.run;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.internal.delivery.Events;
import dev.semel.internal.delivery.RareLog;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Loss;
import dev.semel.store.StoredRecord;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the log and the listeners of each run that becomes unsettled. */
public final class Doubts {
  /** An outage makes every request throw, so a route's exceptions are logged only up to a rate. */
  private static final int BURST = 20;

  private static final Logger log = LoggerFactory.getLogger(Doubts.class);

  private final Map<String, RareLog> byRoute = new ConcurrentHashMap<>();
  private final RareLog retries = new RareLog(log, BURST);
  private final Events events;

  public Doubts(Events events) {
    this.events = events;
  }

  /** This node is the first to see that a run's owner is gone. */
  public void lost(RunStatus run) {
    log.warn("{}", describe(run));
    events.tell(listener -> listener.runUnsettled(run));
  }

  /**
   * A retry has met a lost run, perhaps before any sweep has. It is listed first, as a take-over
   * would hide the loss.
   */
  CompletableFuture<?> met(
      EngineContext context,
      Scheduler scheduler,
      Call call,
      StoredRecord found,
      Entry entry,
      boolean refused) {
    RunStatus run = RunStatus.of(call.id(), found.state(), entry, List.of());
    if (refused) {
      retries.info(() -> "Refused a retry on " + details(run, call.route()));
    }
    if (entry.note() != null && entry.unfinished().loss() != Loss.SILENCE) {
      return completedFuture(false);
    }
    return context
        .store()
        .quietly(scheduler, store -> store.enlist(call.id(), found.owner(), Listings.of(entry)))
        .handle(
            (first, failure) -> {
              if (failure != null) {
                log.warn("{}", describe(run, call.route()));
              } else if (first) {
                new Pointers(context).outlast(call.id(), entry);
                lost(run);
              }
              return true;
            });
  }

  /**
   * A run of this node has ended in doubt.
   *
   * @param first false if an earlier try has left it unsettled already
   */
  void ended(RunStatus run, boolean first) {
    logOf(run.route().orElse("")).warn(() -> describe(run));
    if (first) {
      events.tell(listener -> listener.runUnsettled(run));
    }
  }

  /** Logs an exception that has no caller to go to. */
  public void threw(String route, String reference, Throwable failure) {
    logOf(route)
        .warn(() -> "A resumable run on " + route + " threw: reference " + reference, failure);
  }

  private RareLog logOf(String route) {
    return byRoute.computeIfAbsent(route, any -> new RareLog(log, BURST));
  }

  private static String describe(RunStatus run) {
    return describe(run, run.route().orElse("a route that its record does not name"));
  }

  private static String describe(RunStatus run, String route) {
    return "Outcome unknown on " + details(run, route);
  }

  private static String details(RunStatus run, String route) {
    return "%s, because %s%s: reference %s, derived key %s%s%s"
        .formatted(
            route,
            run.cause().orElse(""),
            run.exception()
                .map(
                    name ->
                        name.equals(MisuseException.class.getName())
                            ? " (Semel has refused its code or data, and the logged exception says"
                                + " why)"
                            : " (" + name + ", which belongs in failOn if it is a refusal)")
                .orElse(""),
            run.reference(),
            run.derivedKey(),
            run.traceId().map(", trace "::concat).orElse(""),
            !run.isResumable()
                ? ""
                : run.resumesByItself()
                    ? ". A node will resume it."
                    : ". No node will resume it by itself.");
  }
}
