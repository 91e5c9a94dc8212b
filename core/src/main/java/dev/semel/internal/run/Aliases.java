package dev.semel.internal.run;

import dev.semel.internal.Digest;
import dev.semel.internal.delivery.Backlog;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Result;
import dev.semel.internal.record.RunNote;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;

/**
 * Leads a retry to its record when the caller's name has changed in between. An alias is a small
 * record, written once, whose fingerprint is the name that the first request gave its own record.
 * Everything else stays in that record.
 */
public final class Aliases {
  private final EngineContext context;

  public Aliases(EngineContext context) {
    this.context = context;
  }

  /** An alias is completed in the background, or by a sweep if its node has died first. */
  public static Backlog.FinalCall completion(EngineContext context, Lease lease, Entry entry) {
    return context.finalCalls(lease).completion(entry, new Result(null, () -> new byte[0]));
  }

  /** The call under the name that its alias points to. Fails if the store does. */
  public CompletableFuture<Call> follow(Scheduler scheduler, Call call, RecordId alias) {
    Policy policy = call.policy();
    // A key that was freed or lost may run again late, and its record then lasts from that run.
    Duration retention = policy.retention().multipliedBy(2).plus(policy.maxRun());
    Lease lease = context.newLease(alias, policy.lease(), retention);
    var target = new Fingerprint(Base64.getUrlDecoder().decode(call.id().reference()));
    var note =
        new RunNote(
            RunNote.Kind.ALIAS, "", context.clock().now(), "", retention, false, null, null);
    var entry = new Entry(target, 0, new Entry.Unfinished(Loss.SILENCE, retention), note);
    byte[] data = context.codec().encode(alias, entry);
    return context
        .store()
        .limited()
        .claim(scheduler, lease, store -> store.claim(lease, data))
        .thenApply(
            found -> {
              if (found.owner() == lease.owner()) {
                context.backlog().add(lease, completion(context, lease, entry));
              }
              byte[] name = context.codec().decode(found.data()).fingerprint().bytes();
              return call.named(new RecordId(alias.namespace(), Digest.base64(name)));
            });
  }
}
