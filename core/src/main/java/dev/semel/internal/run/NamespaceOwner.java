package dev.semel.internal.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.internal.LogText;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Keys;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Keeps two applications that have set no {@code namespace} from taking each other's keys for their
 * own. The first one leaves its name in the store, and another that finds that name there stops.
 */
public final class NamespaceOwner {
  static final NamespaceOwner NOBODY = new NamespaceOwner(scheduler -> completedFuture(true));

  private static final Duration KEPT = Duration.ofDays(3650);

  private final Function<Scheduler, CompletableFuture<Boolean>> check;
  private volatile boolean verified;

  private NamespaceOwner(Function<Scheduler, CompletableFuture<Boolean>> check) {
    this.check = check;
  }

  /**
   * An application that has {@code chosen} the namespace may share it, but still leaves its name.
   */
  public static NamespaceOwner of(
      EngineContext context, String namespace, String application, boolean chosen) {
    RecordId id = Keys.id(namespace, List.of("application"), List.of());
    var name = new Fingerprint(application.getBytes(UTF_8));
    byte[] data = context.codec().encode(id, new Entry(name, 0, Entry.Finished.EMPTY));
    return new NamespaceOwner(
        scheduler ->
            context
                .store()
                .quietly(scheduler, store -> ownerOf(store, context.newLease(id, KEPT, KEPT), data))
                .thenApply(
                    found -> new String(context.codec().decode(found).fingerprint().bytes(), UTF_8))
                .thenApply(
                    owner ->
                        chosen
                            || owner.equals(application)
                            || refuse(owner, application, namespace)));
  }

  /**
   * Fails as misconfigured if the namespace is another's. Once the store has answered otherwise, it
   * asks no more.
   */
  public CompletableFuture<Boolean> verify(Scheduler scheduler) {
    return verified
        ? completedFuture(true)
        : check.apply(scheduler).thenApply(ours -> verified = true);
  }

  private static CompletableFuture<byte[]> ownerOf(Store store, Lease lease, byte[] own) {
    Supplier<CompletableFuture<byte[]>> again =
        () -> store.find(lease.id()).thenApply(found -> found.map(StoredRecord::data).orElse(own));
    return store
        .find(lease.id())
        .thenCompose(
            found ->
                found.isPresent()
                    ? completedFuture(found.get().data())
                    : store
                        .complete(lease, own)
                        .handle((made, failure) -> made)
                        .thenCompose(any -> again.get()));
  }

  private static boolean refuse(String owner, String application, String namespace) {
    throw new StoreException(
        StoreException.Kind.MISCONFIGURED,
        "the application %s keeps its records there, and %s would take them for its own. Set 'namespace' to a name of this application's own. If the two are the same application, namespace=%s keeps the existing records."
            .formatted(LogText.quoted(owner), LogText.quoted(application), namespace));
  }
}
