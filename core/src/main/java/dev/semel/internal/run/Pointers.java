package dev.semel.internal.run;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.internal.Digest;
import dev.semel.internal.delivery.Backlog;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.delivery.StoreCalls;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Result;
import dev.semel.internal.record.RunNote;
import dev.semel.internal.record.Signs;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Leads a retry to its first record when its caller's name has changed in between, as with a
 * refreshed token. A pointer is a small completed record whose fingerprint is the name of another.
 * It is written once and never changed, so all who find it claim the same record, and that claim
 * alone decides.
 */
public record Pointers(EngineContext context) {
  private static final int NAME_BYTES = 32;
  private static final Duration REWRITE_LEASE = Duration.ofSeconds(30);

  /** A pointer's write, which leaves together with the claim of the call's own record. */
  final class Write {
    private final Call call;
    private final RecordId id;
    private final Lease lease;
    private volatile @Nullable CompletableFuture<StoredRecord> sent;

    Write(Call call, RecordId id) {
      this.call = call;
      this.id = id;
      lease = context.newLease(id, call.policy().lease(), lifeOf(call));
    }

    /** Whoever asks for the {@link #target} learns what became of it. */
    void sendTo(Store store) {
      var unused = start(store);
    }

    private CompletableFuture<StoredRecord> start(Store store) {
      CompletableFuture<StoredRecord> answer =
          Stages.start(() -> store.create(lease, finished(id, to(call.id()))));
      sent = answer;
      return answer;
    }

    /** Only once the target is known. */
    boolean madeThePointer() {
      return requireNonNull(sent).join().owner() == lease.owner();
    }

    /** The record that the pointer leads to. Fails if the store does. */
    CompletableFuture<RecordId> target(Scheduler scheduler) {
      CompletableFuture<StoredRecord> answer = sent;
      return Stages.onStoreFailure(
              context.store().quietly(scheduler, store -> answer != null ? answer : start(store)),
              failure -> failedFuture(context.store().failed("claim", failure)))
          .thenApply(
              found ->
                  found.owner() == lease.owner()
                      ? call.id()
                      : named(id, context.codec().decode(found.data()).fingerprint().bytes()));
    }
  }

  /** The call under the name that its alias points to. Fails if the store does. */
  public CompletableFuture<Call> followAlias(Scheduler scheduler, Call call, RecordId alias) {
    return new Write(call, alias).target(scheduler).thenApply(call::named);
  }

  /**
   * Claims a call's own record, and lets the run go ahead only if the pointer leads to it.
   *
   * @param claimOwn is given the write, to send with its claim
   * @param claimOther decides the call under another name
   */
  CompletableFuture<Verdict> claim(
      Scheduler scheduler,
      Call call,
      RecordId pointer,
      Function<Write, CompletableFuture<Verdict>> claimOwn,
      Function<Call, CompletableFuture<Verdict>> claimOther) {
    var write = new Write(call, pointer);
    return claimOwn
        .apply(write)
        .thenCompose(
            own -> {
              if (!(own instanceof Verdict.Proceed won)) {
                return completedFuture(own);
              }
              // A lost run is checked too, as its node may have died before it had read the
              // pointer.
              return write
                  .target(scheduler)
                  .exceptionallyCompose(
                      failure -> giveBack(won.run()).thenCompose(any -> failedFuture(failure)))
                  .thenCompose(
                      first ->
                          (first.equals(call.id())
                                      || first.reference().equals(own.referenceOf(call))
                                  ? completedFuture(own)
                                  : giveBack(won.run())
                                      .thenCompose(any -> claimOther.apply(call.ledTo(first, true)))
                                      .thenCompose(other -> leadOn(scheduler, call, first, other)))
                              .thenCompose(
                                  verdict -> renewIfOld(scheduler, write, first, verdict)));
            });
  }

  /** Keeps the pointers to a run for as long as it may stay in doubt. */
  public void outlast(RecordId id, Entry unsettled) {
    byte[] names = unsettled.sign(Signs.Kind.POINTERS);
    RunNote note = unsettled.note();
    for (int at = 0; names != null && note != null && at < names.length; at += NAME_BYTES) {
      keep(named(id, Arrays.copyOfRange(names, at, at + NAME_BYTES)), id, note.keep().plusDays(1));
    }
  }

  /** Finishes a pointer whose node died while it was being kept longer. */
  public void finish(Lease lease, Entry pointer) {
    context
        .backlog()
        .add(lease, context.finalCalls(lease).completion(pointer, Result.NONE).quietly());
  }

  public static byte[] nameOf(RecordId id) {
    return Base64.getUrlDecoder().decode(id.reference());
  }

  static RecordId named(RecordId neighbour, byte[] name) {
    return new RecordId(neighbour.namespace(), Digest.base64(name));
  }

  private static CompletableFuture<?> giveBack(Run run) {
    run.attempt().release();
    return run.abandon();
  }

  /**
   * If the first record was free, the call runs under its name. Its own name then leads there, and
   * earns it a replay.
   */
  private CompletableFuture<Verdict> leadOn(
      Scheduler scheduler, Call call, RecordId first, Verdict verdict) {
    if (!(verdict instanceof Verdict.Proceed)) {
      return completedFuture(verdict);
    }
    Lease lease = context.newLease(call.id(), call.policy().lease(), lifeOf(call));
    var entry =
        new Entry(
            Fingerprint.ANY,
            0,
            Entry.Finished.EMPTY,
            null,
            Signs.NONE.with(Signs.Kind.LEADS_TO, nameOf(first)));
    return context
        .store()
        .quietly(
            scheduler, store -> store.complete(lease, context.codec().encode(call.id(), entry)))
        .handle((made, failure) -> verdict);
  }

  /**
   * A pointer that an earlier try has written would expire before this run's record. The run waits
   * for the renewal, which could otherwise undo what {@link #outlast} does at its end. After a lost
   * run the pointer has that longer life already.
   */
  private CompletableFuture<Verdict> renewIfOld(
      Scheduler scheduler, Write write, RecordId first, Verdict verdict) {
    if (!(verdict instanceof Verdict.Proceed won)
        || won.run().attempt().followsLostRun()
        || write.madeThePointer()) {
      return completedFuture(verdict);
    }
    Lease own = context.newLease(write.id, REWRITE_LEASE, lifeOf(write.call));
    return context
        .store()
        .quietly(scheduler, renewal(own, first))
        .handle(
            (renewed, failure) -> {
              if (failure != null) {
                keep(write.id, first, own.retention());
              }
              return verdict;
            });
  }

  /** Starts a pointer's retention anew, in the background. */
  private void keep(RecordId id, RecordId target, Duration retention) {
    Lease own = context.newLease(id, REWRITE_LEASE, retention);
    context.backlog().add(own, new Backlog.FinalCall("rewrite", renewal(own, target), 0, null));
  }

  private StoreCalls.Command<Boolean> renewal(Lease own, RecordId target) {
    return store ->
        store
            .find(own.id())
            .thenCompose(
                found ->
                    found.isEmpty()
                        ? store.complete(own, finished(own.id(), to(target)))
                        : rewrite(store, own, found.get()));
  }

  private CompletableFuture<Boolean> rewrite(Store store, Lease own, StoredRecord found) {
    RecordId id = own.id();
    Fingerprint target = context.codec().decode(found.data()).fingerprint();
    if (found.state() != StoredRecord.State.COMPLETED) {
      return store.complete(
          new Lease(id, found.owner(), own.duration(), own.retention()), finished(id, target));
    }
    var note =
        new RunNote(
            RunNote.Kind.ALIAS, "", context.clock().now(), "", own.retention(), false, null, null);
    byte[] open =
        context
            .codec()
            .encode(
                id,
                new Entry(target, 0, new Entry.Unfinished(Loss.SILENCE, own.retention()), note));
    return store
        .reopen(own, found.owner(), open)
        .thenCompose(reopened -> store.complete(own, finished(id, target)));
  }

  private byte[] finished(RecordId id, Fingerprint target) {
    return context.codec().encode(id, new Entry(target, 0, Entry.Finished.EMPTY));
  }

  private static Fingerprint to(RecordId target) {
    return new Fingerprint(nameOf(target));
  }

  private static Duration lifeOf(Call call) {
    return call.policy()
        .retention()
        .plus(call.isHashed() ? call.policy().lease() : call.policy().maxRun());
  }
}
