package dev.semel.internal.run;

import static dev.semel.store.StoredRecord.State.COMPLETED;
import static dev.semel.store.StoredRecord.State.LAPSED;
import static dev.semel.store.StoredRecord.State.RUNNING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.RunNote;
import dev.semel.internal.run.Sender.Replays;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord.State;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** For each move, the very cases that get it, among every combination of record and call. */
class MoveTest {
  private static final Duration DAY = Duration.ofDays(1);
  private static final List<Case> CASES = everyCase();

  /** The records that there can be. */
  private enum Kept {
    AT_WORK(RUNNING),
    RESULT(COMPLETED),
    ERROR(COMPLETED),
    DROPPED_ERROR(COMPLETED),
    LOST(LAPSED),
    LOST_IN_FORMAT_1(LAPSED),
    CUT_OFF(LAPSED),
    /** Its node died while it was asking about the error. */
    REOPENED_ERROR(LAPSED),
    RESUMABLE(LAPSED),
    RESUMABLE_BUT_DECLARED_UNKNOWN(LAPSED);

    final State state;

    Kept(State state) {
      this.state = state;
    }

    Entry entry() {
      var note = new RunNote(RunNote.Kind.REQUEST, "/", Instant.EPOCH, "", DAY, false, null, null);
      var error = new RunNote.StoredError(Instant.EPOCH, DAY, new byte[0], this == DROPPED_ERROR);
      RunNote resumable = note.with(new Resumption(true, false, 0, null, new byte[0], null));
      Entry entry =
          state == COMPLETED
              ? new Entry(Fingerprint.ANY, 0, new Entry.Finished(new byte[0], true))
              : new Entry(
                  Fingerprint.ANY,
                  0,
                  new Entry.Unfinished(this == CUT_OFF ? Loss.CUT_OFF : Loss.SILENCE, DAY));
      return switch (this) {
        case RESULT, LOST_IN_FORMAT_1 -> entry;
        case AT_WORK, LOST, CUT_OFF -> entry.noted(note);
        case ERROR, DROPPED_ERROR, REOPENED_ERROR -> entry.noted(note.with(error));
        case RESUMABLE -> entry.noted(resumable);
        case RESUMABLE_BUT_DECLARED_UNKNOWN -> entry.noted(resumable.declared(true));
      };
    }
  }

  private record Case(
      Kept kept,
      Likeness likeness,
      Replays replays,
      Policy policy,
      boolean canAsk,
      boolean liveHere) {
    Move move() {
      var sender = new Sender(null, () -> new byte[0], replays, null, null, false);
      var call = new Call(new RecordId("n", "r"), "k", Fingerprint.ANY, "/", policy, sender);
      return Move.next(new Move.Found(kept.state, kept.entry(), likeness), call, canAsk, liveHere);
    }

    boolean is(Kept... kinds) {
      return List.of(kinds).contains(kept);
    }

    boolean isOwn() {
      return likeness == Likeness.SAME || likeness == Likeness.LATE_CLICK;
    }

    boolean mayBeOwn() {
      return isOwn() || likeness == Likeness.UNSURE;
    }

    boolean mayHaveResult() {
      return likeness == Likeness.SAME && replays != Replays.NEVER;
    }

    boolean wouldAsk() {
      return isOwn()
          && canAsk
          && (is(Kept.LOST, Kept.LOST_IN_FORMAT_1, Kept.CUT_OFF)
              || (is(Kept.ERROR, Kept.DROPPED_ERROR, Kept.REOPENED_ERROR)
                  && policy.reconcileErrors()));
    }

    boolean wouldRerun() {
      return isOwn() && !canAsk && policy.rerun() && is(Kept.LOST, Kept.LOST_IN_FORMAT_1);
    }

    boolean wouldResume() {
      return isOwn() && policy.resumes() && is(Kept.RESUMABLE);
    }

    boolean onlyLooksLost() {
      return liveHere && kept.state == LAPSED;
    }
  }

  private static List<Case> everyCase() {
    List<Policy> policies = new ArrayList<>();
    for (String choice : List.of("hold", "rerun", "resume")) {
      for (String errors : List.of("reconcile-errors=false", "reconcile-errors=true")) {
        policies.add(Policies.of(Policy.KeySource.CHOSEN, "unknown-outcome=" + choice, errors));
      }
    }
    List<Case> all = new ArrayList<>();
    for (Kept kept : Kept.values()) {
      for (Likeness likeness : Likeness.values()) {
        for (Replays replays : Replays.values()) {
          for (Policy policy : policies) {
            for (int flags = 0; flags < 4; flags++) {
              all.add(new Case(kept, likeness, replays, policy, flags % 2 == 1, flags >= 2));
            }
          }
        }
      }
    }
    return all;
  }

  private static void expectExactly(Move move, Predicate<Case> when) {
    assertThat(CASES).anyMatch(when);
    assertThat(CASES.stream().filter(one -> when.test(one) != (one.move() == move)).limit(3))
        .as("cases that should get %s and do not, or the other way round", move)
        .isEmpty();
  }

  @Test
  void recordOfAnotherRequestDecidesNothing() {
    expectExactly(Move.FOLLOW, one -> one.likeness() == Likeness.ELSEWHERE);
    expectExactly(Move.KEY_REUSED, one -> one.likeness() == Likeness.OTHER_REQUEST);
  }

  @Test
  void onlyTheSameSenderGetsAnAnswerAgain() {
    expectExactly(
        Move.REPLAY,
        one -> one.mayHaveResult() && one.is(Kept.RESULT, Kept.ERROR) && !one.wouldAsk());
  }

  @Test
  void onlySettledRunIsCalledDuplicate() {
    expectExactly(
        Move.DUPLICATE, one -> one.mayBeOwn() && !one.mayHaveResult() && one.is(Kept.RESULT));
  }

  @Test
  void onlyItsOwnSenderTakesRunInDoubtOver() {
    expectExactly(Move.ASK, one -> one.wouldAsk() && !one.onlyLooksLost());
    expectExactly(Move.RERUN, one -> one.wouldRerun() && !one.onlyLooksLost());
    expectExactly(Move.RESUME, one -> one.wouldResume() && !one.onlyLooksLost());
  }

  @Test
  void runThatIsStillAtWorkIsWaitedFor() {
    expectExactly(
        Move.IN_PROGRESS,
        one ->
            (one.mayBeOwn() && one.is(Kept.AT_WORK))
                || (one.onlyLooksLost()
                    && (one.wouldAsk() || one.wouldRerun() || one.wouldResume())));
  }

  @Test
  void everyOtherDoubtStays() {
    Set<Kept> inDoubt = EnumSet.complementOf(EnumSet.of(Kept.AT_WORK, Kept.RESULT));
    expectExactly(
        Move.UNKNOWN,
        one ->
            one.mayBeOwn()
                && inDoubt.contains(one.kept())
                && !(one.wouldAsk() || one.wouldRerun() || one.wouldResume())
                && !(one.is(Kept.ERROR) && one.mayHaveResult()));
  }
}
