package dev.semel.internal.engine;

import dev.semel.Decision;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Loss;
import dev.semel.internal.transaction.NetworkTimeout;
import dev.semel.internal.transaction.Transaction;
import dev.semel.internal.transaction.TransactionalStore;
import dev.semel.internal.transaction.Transactions;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Claims keys within transactions, which hold them until they end. */
final class TransactionalClaims {
  private static final Verdict IN_PROGRESS = new Verdict.Refuse(Decision.IN_PROGRESS);

  /**
   * The runs on this node. Their duplicates need no connection, of which there may be none left.
   */
  private final Set<RecordId> open = ConcurrentHashMap.newKeySet();

  private final EngineContext context;
  private final TransactionalStore store;
  private final Transactions transactions;

  /** What the store said of one record. */
  private record Tried(Call call, Lease lease, TransactionalStore.Claimed claimed) {}

  TransactionalClaims(EngineContext context, TransactionalStore store, Transactions transactions) {
    this.context = context;
    this.store = store;
    this.transactions = transactions;
  }

  void check() {
    transactions.check(store.dataSource());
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
    Verdict verdict = found.isEmpty() ? null : Claim.read(context, call, found.get());
    RecordId fallback = call.fallback();
    return fallback != null && (verdict == null || verdict.decision() == Decision.KEY_REUSED)
        ? peek(call.named(fallback))
        : verdict;
  }

  /** Throws {@link StoreException} if the store fails. */
  Verdict make(Call call) {
    if (open.contains(call.id())) {
      return IN_PROGRESS;
    }
    long start = System.nanoTime();
    try {
      Transaction transaction = transactions.begin(store.dataSource(), call.policy().isolation());
      Tried tried = claim(transaction, call);
      context.store().answered("claim", start);
      if (tried.claimed() instanceof TransactionalStore.Won won) {
        RecordId id = tried.call().id();
        open.add(id);
        return new Verdict.Proceed(
            new TransactionalRun(
                context,
                tried.call(),
                tried.call().firstEntry(tried.lease()),
                transaction,
                won.completion(),
                () -> open.remove(id)));
      }
      transaction.dismiss();
      return tried.claimed() instanceof TransactionalStore.Found found
          ? Claim.read(context, tried.call(), found.record())
          : IN_PROGRESS;
    } catch (SQLException e) {
      throw context.store().failed("claim", e);
    }
  }

  /** With a fallback, a run holds that key too, so that its caller never gets both records. */
  private Tried claim(Transaction transaction, Call call) throws SQLException {
    try (var timeout = new NetworkTimeout(transaction.connection(), context.store().timeout())) {
      Tried first = attempt(transaction, call);
      RecordId fallback = call.fallback();
      boolean won = first.claimed() instanceof TransactionalStore.Won;
      if (fallback == null || !(won || isAnotherCallers(first))) {
        return first;
      }
      Tried second = attempt(transaction, call.named(fallback));
      if (first.claimed() instanceof TransactionalStore.Won own) {
        if (second.claimed() instanceof TransactionalStore.Won spare) {
          spare.completion().withdraw();
          return first;
        }
        own.completion().withdraw();
      }
      return second;
    } catch (SQLException | RuntimeException | Error e) {
      transaction.rollback();
      throw e;
    }
  }

  private Tried attempt(Transaction transaction, Call call) throws SQLException {
    Lease lease = context.newLease(call.id(), call.policy().lease(), call.policy().retention());
    var doubt =
        new TransactionalStore.Doubt(
            call.policy().unsettledRetention(), () -> ifCommittedEarly(call, lease));
    return new Tried(call, lease, store.claim(transaction, lease, doubt));
  }

  private byte[] ifCommittedEarly(Call call, Lease lease) {
    Entry entry =
        call.firstEntry(lease)
            .with(new Entry.Unfinished(Loss.COMMITTED_EARLY, lease.retention()))
            .noted(call.note(context.codec()));
    return context.codec().encode(call.id(), entry);
  }

  private boolean isAnotherCallers(Tried tried) {
    return tried.claimed() instanceof TransactionalStore.Found found
        && !context.belongsTo(tried.call(), found.record());
  }
}
