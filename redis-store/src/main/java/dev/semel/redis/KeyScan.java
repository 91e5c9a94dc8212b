package dev.semel.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import io.lettuce.core.KeyScanCursor;
import io.lettuce.core.ScanArgs;
import io.lettuce.core.ScanCursor;
import java.util.NavigableSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Walks slowly through a namespace's keys, again and again, for the runs that no journal has: those
 * of format 1, and those whose entry a failover has lost.
 */
final class KeyScan {
  private static final Pattern RECORD_OR_NOTE = Pattern.compile("[^{]*\\{([^}]+)}(:listed)?");
  private static final int KEYS_PER_STEP = 1000;
  private static final long BETWEEN_STEPS = MILLISECONDS.toNanos(500);
  private static final long SHORTEST_REST = SECONDS.toNanos(10);
  private static final long LONGEST_REST = HOURS.toNanos(1);
  private static final int MOST_FAILURES = 5;

  private static final Place START = new Place("", ScanCursor.INITIAL);
  private static final Place END = new Place("", ScanCursor.FINISHED);

  /** Lettuce can scan a whole cluster itself, but blocks its own thread to connect to a shard. */
  private record Place(String primary, ScanCursor cursor) {}

  private final AtomicBoolean busy = new AtomicBoolean();
  private final Commands commands;
  private final Journal journal;
  private final UnsettledList list;
  private final String namespace;

  // These belong to whoever has set busy.
  private Place place = START;
  private long nextStep = System.nanoTime();
  private long passStarted = nextStep;
  private int failures;

  KeyScan(Commands commands, Journal journal, UnsettledList list, String namespace) {
    this.commands = commands;
    this.journal = journal;
    this.list = list;
    this.namespace = namespace;
  }

  /** Starts the next step if its time has come, and does not wait for it. */
  void advance() {
    if (!busy.compareAndSet(false, true)) {
      return;
    }
    if (System.nanoTime() - nextStep < 0) {
      busy.set(false);
      return;
    }
    var unused =
        commands
            .send(step(place))
            .orTimeout(15, SECONDS)
            .whenComplete((reached, failure) -> stepped(reached));
  }

  private Request<Place> step(Place from) {
    ScanArgs keys = ScanArgs.Builder.matches(namespace + ":{*").limit(KEYS_PER_STEP);
    return (connection, caller) -> {
      NavigableSet<String> primaries = connection.primaries();
      String primary = primaries.ceiling(from.primary());
      if (primary == null) {
        return completedFuture(END);
      }
      ScanCursor cursor = primary.equals(from.primary()) ? from.cursor() : ScanCursor.INITIAL;
      Request<KeyScanCursor<byte[]>> scan =
          (on, waiter) ->
              on.commandsOf(primary)
                  .thenCompose(node -> node.scan(cursor, keys))
                  .exceptionally(KeyScan::explained);
      return scan.then(
              page ->
                  Request.all(page.getKeys().stream().map(this::visit).toList())
                      .map(visited -> placeAfter(page, primary, primaries)))
          .sendOn(connection, caller);
    };
  }

  private static Place placeAfter(ScanCursor page, String primary, NavigableSet<String> primaries) {
    if (!page.isFinished()) {
      return new Place(primary, ScanCursor.of(page.getCursor()));
    }
    String next = primaries.higher(primary);
    return next == null ? END : new Place(next, ScanCursor.INITIAL);
  }

  /** A refusal says nothing against the connection. */
  private static KeyScanCursor<byte[]> explained(Throwable failure) {
    if (WaitConnection.isErrorReply(failure)) {
      throw new StoreException(Failures.ofReply(failure), Failures.reason(failure), failure);
    }
    throw Failures.wrap(failure);
  }

  private Request<Boolean> visit(byte[] key) {
    Matcher name = RECORD_OR_NOTE.matcher(new String(key, UTF_8));
    if (!name.matches()) {
      return Request.answer(false);
    }
    var id = new RecordId(namespace, name.group(1));
    Request<Boolean> isOpen =
        name.group(2) != null
            ? Request.answer(true)
            : (connection, caller) ->
                connection.commands().getrange(key, 0, 1).thenApply(Layout::isUnfinished);
    return isOpen
        .then(open -> open ? adopt(id) : Request.answer(false))
        .orElse(WaitConnection::isErrorReply, false);
  }

  private Request<Boolean> adopt(RecordId id) {
    return Finding.withoutData(id)
        .then(
            found -> {
              StoredRecord record = found.record();
              return record != null && (found.isLost() || found.isRunning())
                  ? journal.addOnce(id, record.owner(), found.leaseLeft()).map(added -> true)
                  : list.follow(id, null, found);
            });
  }

  /** After a pass it rests for ten times as long. */
  private void stepped(@Nullable Place reached) {
    long now = System.nanoTime();
    failures = reached == null ? failures + 1 : 0;
    nextStep = now + BETWEEN_STEPS;
    if (reached != null && !reached.cursor().isFinished()) {
      place = reached;
    } else if (reached != null || failures >= MOST_FAILURES) {
      long rest = reached == null ? 0 : Math.min(10 * (now - passStarted), LONGEST_REST);
      place = START;
      nextStep = now + Math.max(rest, SHORTEST_REST);
      passStarted = nextStep;
    }

    busy.set(false);
  }
}
