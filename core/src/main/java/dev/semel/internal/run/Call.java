package dev.semel.internal.run;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.ByteWriter;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.RunInput;
import dev.semel.internal.record.RunNote;
import dev.semel.internal.record.Signs;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One request to run something at most once.
 *
 * @param route names the handler in logs and metrics
 */
public record Call(
    RecordId id,
    String key,
    Fingerprint fingerprint,
    String route,
    Policy policy,
    Sender sender,
    Origin origin) {
  private static final Pattern TRACE_ID = Pattern.compile("[\\w-]{1,64}");

  /**
   * What a record keeps of a call while its run is unsettled.
   *
   * @param traceId empty if there is none
   * @param input set if any node may resume the run
   * @param oldCaller the reference of a resumed run that makes this call, if that is so old that an
   *     earlier try's record may have expired. Having no record then proves nothing.
   * @param requestKey what an operation keeps of the key of the request that calls it, or nothing
   */
  public record Origin(
      RunNote.Kind kind,
      String traceId,
      @Nullable RunInput input,
      @Nullable String oldCaller,
      byte[] requestKey) {
    static final Origin REQUEST = new Origin(RunNote.Kind.REQUEST, "", null, null, new byte[0]);
  }

  /** A request. */
  public Call(
      RecordId id,
      String key,
      Fingerprint fingerprint,
      String route,
      Policy policy,
      Sender sender) {
    this(id, key, fingerprint, route, policy, sender, Origin.REQUEST);
  }

  public static Call ofOperation(
      RecordId id,
      String key,
      Fingerprint fingerprint,
      String name,
      Policy policy,
      @Nullable RunInput input,
      @Nullable RunProgress caller) {
    String oldCaller =
        caller == null || policy.resume() == null ? null : caller.outlived(policy.retention());
    return new Call(
        id,
        key,
        fingerprint,
        name,
        policy,
        Sender.TRUSTED,
        new Origin(
            RunNote.Kind.OPERATION,
            "",
            input,
            oldCaller,
            caller == null ? new byte[0] : caller.requestKey()));
  }

  /** The same call within a trace. Text that does not look like a trace id is left out. */
  public Call traced(@Nullable String traceId) {
    return traceId == null || !TRACE_ID.matcher(traceId).matches()
        ? this
        : new Call(
            id,
            key,
            fingerprint,
            route,
            policy,
            sender,
            new Origin(
                origin.kind(), traceId, origin.input(), origin.oldCaller(), origin.requestKey()));
  }

  /** The digest by which an operator finds the runs of a request's key, or nothing. */
  byte[] requestKey() {
    Signs signs = sender.signs();
    return requireNonNullElse(
        signs == null ? null : signs.get(Signs.Kind.KEY), origin.requestKey());
  }

  /** What the call claims its record with, before a note is added. */
  Entry firstEntry(Lease lease) {
    return new Entry(
        fingerprint,
        isHashed() ? lease.owner() : 0,
        new Entry.Unfinished(Loss.SILENCE, policy.retention()),
        null,
        sender.signs());
  }

  /** What tells an operator of the call's run, should it be lost. */
  RunNote note(EngineContext context) {
    Resumption resumption = null;
    if (policy.resume() != null) {
      RunInput input = origin.input();
      boolean byItself = input != null && policy.resume().maxResumes() > 0;
      resumption =
          new Resumption(
              true,
              false,
              0,
              byItself ? Duration.ZERO : null,
              input == null ? new byte[0] : context.codec().seals().seal(id, input),
              null,
              policy.resume().delegates() ? Resumption.Kind.DELEGATING : Resumption.Kind.MARKED,
              null,
              origin.requestKey());
    }
    return new RunNote(
        origin.kind(),
        route,
        context.clock().now(),
        origin.traceId(),
        policy.unsettledRetention(),
        false,
        null,
        resumption);
  }

  /** The same call under the name that its alias points to. */
  Call named(RecordId other) {
    return new Call(other, key, fingerprint, route, policy, sender.withoutAlias(), origin);
  }

  /** The same call under the name that a record, or else its pointer, leads to. */
  Call ledTo(RecordId other, boolean byPointer) {
    return new Call(other, key, fingerprint, route, policy, sender.ledOn(byPointer), origin);
  }

  /** An entry with the signs that it has once the call's run is settled. */
  Entry settled(Entry entry, boolean isRedirect, Instant now) {
    return entry
        .signed(Signs.Kind.POINTERS, null)
        .signed(Signs.Kind.KEY, null)
        .signed(Signs.Kind.ENDPOINT, null)
        .signed(Signs.Kind.REDIRECTED, leadsOn(isRedirect) ? sender.sent().get() : null)
        .signed(Signs.Kind.ENDED, endedAt(now));
  }

  byte @Nullable [] endedAt(Instant now) {
    return isHashed() ? new ByteWriter(8).number(now.toEpochMilli()).toByteArray() : null;
  }

  /**
   * Any other key holds the path, so the request that follows a redirect has a record of its own
   * anyway.
   */
  boolean leadsOn(boolean isRedirect) {
    return isRedirect && policy.key() == Policy.KeySource.CHOSEN;
  }

  public boolean isHashed() {
    return policy.key() == Policy.KeySource.HASH;
  }
}
