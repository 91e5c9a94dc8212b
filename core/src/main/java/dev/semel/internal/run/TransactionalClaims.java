package dev.semel.internal.run;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.Decision;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Loss;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.transaction.NetworkTimeout;
import dev.semel.internal.transaction.Transaction;
import dev.semel.internal.transaction.Transactions;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.TransactionalStore;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Claims keys within transactions, which hold them until they end. */
public final class TransactionalClaims {
  private static final Verdict IN_PROGRESS = new Verdict.Refuse(Decision.IN_PROGRESS);

  /**
   * The runs on this node. Their duplicates need no connection, of which there may be none left.
   */
  private final Set<RecordId> open = ConcurrentHashMap.newKeySet();

  private final EngineContext context;
  private final TransactionalStore store;
  private final Transactions transactions;

  public TransactionalClaims(
      EngineContext context, TransactionalStore store, Transactions transactions) {
    this.context = context;
    this.store = store;
    this.transactions = transactions;
  }

  void check() {
    transactions.check(store.dataSource());
    try {
      store.requireRollback();
    } catch (StoreException e) {
      throw new SettingException("Cannot use 'transactional': " + e.getMessage(), e);
    }
  }

  int size() {
    return open.size();
  }

  /** The answer to a duplicate, as far as it can be had with no transaction. Otherwise null. */
  @Nullable Verdict peek(Call call) {
    if (open.contains(call.id())) {
      return IN_PROGRESS;
    }
    Optional<StoredRecord> found = context.store().limited().find(call.id());
    return found.isEmpty() ? null : read(call, found.get(), this::peek);
  }

  /** Throws {@link StoreException} if the store fails. */
  Verdict make(Call call, Consumer<Store> alongside) {
    if (open.contains(call.id())) {
      return IN_PROGRESS;
    }
    long start = System.nanoTime();
    try {
      Transaction transaction = transactions.begin(store.dataSource(), call.policy().isolation());
      context.store().tell(alongside);
      Lease lease = context.newLease(call.id(), call.policy().lease(), call.policy().retention());
      TransactionalStore.Claimed claimed = claim(transaction, call, lease);
      context.store().answered("claim", start);
      if (claimed instanceof TransactionalStore.Won won) {
        open.add(call.id());
        return new Verdict.Proceed(
            new Run(
                context,
                call,
                new TransactionHold(
                    context,
                    call,
                    call.firstEntry(lease),
                    transaction,
                    won.completion(),
                    () -> open.remove(call.id()))));
      }
      transaction.dismiss();
      return claimed instanceof TransactionalStore.Found found
          ? requireNonNull(read(call, found.record(), next -> make(next, any -> {})))
          : IN_PROGRESS;
    } catch (SQLException e) {
      throw context.store().failed("claim", e);
    }
  }

  private @Nullable Verdict read(
      Call call, StoredRecord found, Function<Call, @Nullable Verdict> again) {
    return new Claim(
            context, Scheduler.BLOCKING, call, null, next -> completedFuture(again.apply(next)))
        .read(found);
  }

  private TransactionalStore.Claimed claim(Transaction transaction, Call call, Lease lease)
      throws SQLException {
    var doubt =
        new TransactionalStore.Doubt(
            call.policy().unsettledRetention(), () -> ifCommittedEarly(call, lease));
    try (var timeout = new NetworkTimeout(transaction.connection(), context.store().timeout())) {
      return store.claim(transaction, lease, doubt);
    } catch (SQLException | RuntimeException | Error e) {
      transaction.rollback();
      throw e;
    }
  }

  private byte[] ifCommittedEarly(Call call, Lease lease) {
    Entry entry =
        call.firstEntry(lease)
            .with(new Entry.Unfinished(Loss.COMMITTED_EARLY, lease.retention()))
            .noted(call.note(context));
    return context.codec().encode(call.id(), entry);
  }
}
