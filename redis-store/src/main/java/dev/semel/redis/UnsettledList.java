package dev.semel.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.store.ListPosition;
import dev.semel.store.ListTotals;
import dev.semel.store.RecordId;
import dev.semel.store.UnsettledRun;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The sorted sets of listed runs: one by start, one by expiry, and one for each queue of
 * follow-ups. A member is a time (6 bytes) and a reference. They follow the {@link Note}s, which
 * may be on other shards, so a reader checks each member against its note and removes a stale one.
 */
final class UnsettledList {
  /** The sets outlive their records by this, so that a sweep can follow a renewal. */
  private static final long MARGIN_MILLIS = 3_600_000;

  private static final Duration PATIENCE = Duration.ofSeconds(3);
  private static final int PORTION = 100;
  private static final int MOST_PORTIONS = 20;

  /** By namespace, the member after which {@link #tidy} goes on. */
  private final Map<String, byte[]> checkedUpTo = new ConcurrentHashMap<>();

  private final SharedClock clock;

  private record Member(long time, RecordId id) {
    static Member read(String namespace, byte[] bytes) {
      String reference = new String(bytes, Layout.TIME, bytes.length - Layout.TIME, UTF_8);
      return new Member(Layout.getTime(ByteBuffer.wrap(bytes)), new RecordId(namespace, reference));
    }

    byte[] bytes() {
      byte[] reference = id.reference().getBytes(UTF_8);
      return Layout.putTime(ByteBuffer.allocate(Layout.TIME + reference.length), time)
          .put(reference)
          .array();
    }
  }

  UnsettledList(SharedClock clock) {
    this.clock = clock;
  }

  /** Makes the sets say of a run what its note says, in place of what {@code former} said. */
  Request<Boolean> follow(RecordId id, @Nullable Note former) {
    return Finding.withoutData(id).then(found -> follow(id, former, found));
  }

  /** Looks again after adding, since whoever changed the note meanwhile had nothing to remove. */
  Request<Boolean> follow(RecordId id, @Nullable Note former, Finding found) {
    Note note = found.note();
    var update = new SortedSets.Update(found.ttl() + MARGIN_MILLIS);
    if (former != null) {
      unlist(update, new Member(former.start(), id));
      if (!former.queue().isEmpty()) {
        update.remove(queue(id.namespace(), former.queue()), new Member(former.due(), id).bytes());
      }
    }
    if (note == null) {
      return update.request();
    }
    byte[] member = new Member(note.start(), id).bytes();
    update.add(Layout.list(id.namespace()), 0, member);
    update.add(expiring(id.namespace()), clock.millis() + found.ttl() + 1, member);
    if (!note.queue().isEmpty()) {
      update.add(
          queue(id.namespace(), note.queue()), note.due(), new Member(note.due(), id).bytes());
    }
    return update
        .request()
        .then(added -> Finding.withoutData(id))
        .then(since -> note.equals(since.note()) ? Request.answer(true) : follow(id, note, since));
  }

  Request<List<UnsettledRun>> page(String namespace, @Nullable ListPosition after, int limit) {
    if (after == null || after.startedAt().toEpochMilli() < 0) {
      return pageAfter(namespace, null, limit, List.of());
    }
    var id = new RecordId(namespace, after.reference());
    byte[] member = new Member(after.startedAt().toEpochMilli(), id).bytes();
    return pageAfter(namespace, member, limit, List.of());
  }

  Request<List<UnsettledRun>> due(String namespace, String queue, int limit) {
    return Request.lazy(() -> dueAfter(namespace, queue, 0, limit, List.of(), MOST_PORTIONS));
  }

  Request<ListTotals> totals(String namespace) {
    return SortedSets.call(Layout.list(namespace), Lua.text("totals"))
        .map(
            items ->
                new ListTotals(
                    (Long) items.get(0),
                    items.size() < 2
                        ? null
                        : Instant.ofEpochMilli(
                            Member.read(namespace, (byte[]) items.get(1)).time())));
  }

  /**
   * Removes the runs that have expired. It also checks the next part of the list, for runs that
   * were settled by a node that then crashed.
   */
  Request<Boolean> tidy(String namespace) {
    return dropExpired(namespace, MOST_PORTIONS)
        .then(done -> SortedSets.after(Layout.list(namespace), checkedUpTo.get(namespace), PORTION))
        .then(
            members -> {
              if (members.size() < PORTION) {
                checkedUpTo.remove(namespace);
              } else {
                checkedUpTo.put(namespace, members.get(PORTION - 1));
              }
              return checkAll(namespace, members, false);
            });
  }

  private Request<Boolean> dropExpired(String namespace, int portions) {
    return SortedSets.until(expiring(namespace), clock.millis(), 0, PORTION)
        .then(
            members ->
                checkAll(namespace, members, true)
                    .then(
                        done ->
                            members.size() < PORTION || portions == 1
                                ? Request.answer(true)
                                : dropExpired(namespace, portions - 1)));
  }

  private Request<Boolean> checkAll(String namespace, List<byte[]> members, boolean refresh) {
    return Request.all(
            members.stream().map(bytes -> check(Member.read(namespace, bytes), refresh)).toList())
        .map(all -> true);
  }

  private Request<Boolean> check(Member member, boolean refresh) {
    return Finding.withoutData(member.id())
        .then(
            found -> {
              if (!isListed(member, found)) {
                return unlist(member);
              }
              return refresh ? follow(member.id(), null, found) : Request.answer(true);
            })
        .orElse(Failures::isSlotMoving, false);
  }

  private Request<List<UnsettledRun>> pageAfter(
      String namespace, byte @Nullable [] after, int limit, List<UnsettledRun> earlier) {
    int wanted = Math.min(limit - earlier.size(), PORTION);
    return SortedSets.after(Layout.list(namespace), after, wanted)
        .then(
            members ->
                Request.all(members.stream().map(one -> run(Member.read(namespace, one))).toList())
                    .then(
                        found -> {
                          List<UnsettledRun> runs = join(earlier, found);
                          return members.size() < wanted || runs.size() >= limit
                              ? Request.answer(runs)
                              : pageAfter(namespace, members.get(wanted - 1), limit, runs);
                        }));
  }

  private Request<Optional<UnsettledRun>> run(Member member) {
    return Finding.of(member.id())
        .then(
            found ->
                isListed(member, found)
                    ? Request.answer(
                        Optional.of(
                            new UnsettledRun(
                                member.id(),
                                requireNonNull(found.record()),
                                Instant.ofEpochMilli(member.time()))))
                    : unlist(member).map(done -> Optional.empty()));
  }

  /** Skips the members that earlier portions have left in the queue. */
  private Request<List<UnsettledRun>> dueAfter(
      String namespace,
      String queue,
      int skip,
      int limit,
      List<UnsettledRun> earlier,
      int portions) {
    int wanted = Math.min(limit - earlier.size(), PORTION);
    return SortedSets.until(queue(namespace, queue), clock.millis(), skip, wanted)
        .then(
            members ->
                Request.all(
                    members.stream()
                        .map(one -> waiting(queue, Member.read(namespace, one)))
                        .toList()))
        .then(
            found -> {
              List<UnsettledRun> runs = join(earlier, found.stream().map(Waiting::due).toList());
              int left = (int) found.stream().filter(Waiting::stays).count();
              return found.size() < wanted || runs.size() >= limit || portions == 1
                  ? Request.answer(runs)
                  : dueAfter(namespace, queue, skip + left, limit, runs, portions - 1);
            });
  }

  private record Waiting(Optional<UnsettledRun> due, boolean stays) {}

  /** A run whose shard is down does not hold up the others. */
  private Request<Waiting> waiting(String queue, Member member) {
    var notNow = new Waiting(Optional.empty(), true);
    return Finding.of(member.id())
        .then(
            found -> {
              Note note = found.note();
              if (note == null || note.due() != member.time() || !note.queue().equals(queue)) {
                return new SortedSets.Update(0)
                    .remove(queue(member.id().namespace(), queue), member.bytes())
                    .request()
                    .map(done -> new Waiting(Optional.empty(), false));
              }
              var run = new UnsettledRun(member.id(), requireNonNull(found.record()), null);
              return Request.answer(
                  found.isRunning() ? notNow : new Waiting(Optional.of(run), true));
            })
        .orElse(failure -> !Failures.isDenial(String.valueOf(failure.getMessage())), notNow)
        .orAfter(PATIENCE, notNow);
  }

  private static boolean isListed(Member member, Finding found) {
    return found.note() != null && found.note().start() == member.time();
  }

  /** Looks again afterwards, since the run may have been listed anew with the same start. */
  private Request<Boolean> unlist(Member member) {
    return unlist(new SortedSets.Update(0), member)
        .request()
        .then(done -> follow(member.id(), null));
  }

  private static SortedSets.Update unlist(SortedSets.Update update, Member member) {
    String namespace = member.id().namespace();
    return update
        .remove(Layout.list(namespace), member.bytes())
        .remove(expiring(namespace), member.bytes());
  }

  private static List<UnsettledRun> join(
      List<UnsettledRun> earlier, List<Optional<UnsettledRun>> found) {
    return Stream.concat(earlier.stream(), found.stream().flatMap(Optional::stream)).toList();
  }

  private static byte[] expiring(String namespace) {
    return Layout.shared(namespace, "expiring");
  }

  private static byte[] queue(String namespace, String queue) {
    return Layout.shared(namespace, "due." + queue);
  }
}
