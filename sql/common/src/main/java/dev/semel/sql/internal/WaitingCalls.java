package dev.semel.sql.internal;

import static java.util.Objects.requireNonNull;

import dev.semel.sql.internal.Batch.Claim;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.Stream;

/**
 * The calls that wait for a batch. A key's calls take turns in the order in which they came. {@link
 * GroupCommit} holds the lock.
 */
final class WaitingCalls {
  private static final int MOST_MEMBERS = 128;
  private static final int MOST_BYTES = 128 << 10;
  private static final Comparator<Member<?>> BY_KEY =
      Comparator.comparing(member -> member.lease().id().reference());

  /** A member and its kind. */
  sealed interface Call permits Batch.Claim, Completion, Batch.Step {
    Member<?> member();

    default RecordId key() {
      return member().lease().id();
    }
  }

  record Completion(Member<Boolean> member) implements Call {}

  /** The calls whose turn it is. The two are one queue where a batch may hold both kinds. */
  private final Queue<Call> readyClaims = new ArrayDeque<>();

  private final Queue<Call> readyCompletions;

  /** The unanswered calls of each key. The first is ready, or has been sent. */
  private final Map<RecordId, ArrayDeque<Call>> byKey = new HashMap<>();

  WaitingCalls(boolean mixesKinds) {
    readyCompletions = mixesKinds ? readyClaims : new ArrayDeque<>();
  }

  /** Each of these is served by batches of its own. */
  List<Queue<Call>> queues() {
    return Stream.of(readyCompletions, readyClaims).distinct().toList();
  }

  void add(Call call) {
    ArrayDeque<Call> line = byKey.computeIfAbsent(call.key(), key -> new ArrayDeque<>(1));
    line.add(call);
    if (line.size() == 1) {
      makeReady(call);
    }
  }

  /** The call has its answer, or its caller has given up. */
  void remove(Call call) {
    ArrayDeque<Call> line = requireNonNull(byKey.get(call.key()));
    boolean hadTurn = call.equals(line.peek());
    line.remove(call);
    if (line.isEmpty()) {
      byKey.remove(call.key());
    } else if (hadTurn) {
      makeReady(line.element());
    }
  }

  private void makeReady(Call call) {
    (call instanceof Claim ? readyClaims : readyCompletions).add(call);
  }

  /** Takes a queue's oldest calls whose callers still wait. */
  Batch take(Queue<Call> ready) {
    var batch = new Batch(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    int members = 0;
    int bytes = 0;
    while (!ready.isEmpty() && members < MOST_MEMBERS && bytes < MOST_BYTES) {
      Call call = ready.remove();
      if (call.member().answer.isDone() || !call.member().answer.take()) {
        continue;
      }
      members++;
      bytes += call.member().data().length;
      if (call instanceof Claim claim) {
        batch.claims().add(claim);
        shareAnswerOf(claim);
      } else if (call instanceof Batch.Step step) {
        batch.steps().add(step);
      } else if (call instanceof Completion completion) {
        batch.completions().add(completion.member());
      }
    }
    batch.claims().sort(Comparator.comparing(Claim::member, BY_KEY));
    batch.completions().sort(BY_KEY);
    batch.steps().sort(Comparator.comparing(Batch.Step::member, BY_KEY));
    return batch;
  }

  /**
   * The claims that stand right behind one would find the record that it finds or makes. They get
   * its answer, so a thousand copies of a request do not take a thousand turns.
   */
  private void shareAnswerOf(Claim first) {
    ArrayDeque<Call> line = requireNonNull(byKey.get(first.key()));
    if (line.size() == 1) {
      return;
    }
    List<Member<StoredRecord>> copies =
        line.stream()
            .skip(1)
            .takeWhile(Claim.class::isInstance)
            .map(call -> ((Claim) call).member())
            .toList();
    first.member().shareWith(copies);
  }
}
