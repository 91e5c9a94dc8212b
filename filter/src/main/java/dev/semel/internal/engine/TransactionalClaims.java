package dev.semel.internal.engine;

import dev.semel.Decision;
import dev.semel.internal.transaction.NetworkTimeout;
import dev.semel.internal.transaction.Transaction;
import dev.semel.internal.transaction.TransactionalStore;
import dev.semel.internal.transaction.Transactions;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Claims keys within transactions, which hold them until they end. */
final class TransactionalClaims {
  private static final Verdict IN_PROGRESS = new Verdict.Refuse(Decision.IN_PROGRESS);

  /**
   * The runs on this node. Their duplicates need no connection, of which there may be none left.
   */
  private final Set<RecordId> open = ConcurrentHashMap.newKeySet();

  private final Parts parts;
  private final TransactionalStore store;
  private final Transactions transactions;

  TransactionalClaims(Parts parts, TransactionalStore store, Transactions transactions) {
    this.parts = parts;
    this.store = store;
    this.transactions = transactions;
  }

  void check() {
    transactions.check(store.dataSource());
  }

  int size() {
    return open.size();
  }

  /** Throws {@link StoreException} if the store fails. */
  Verdict make(Call call) {
    if (open.contains(call.id())) {
      return IN_PROGRESS;
    }
    Lease lease = parts.newLease(call.id(), call.policy().lease(), call.policy().retention());
    long start = System.nanoTime();
    try {
      Transaction transaction = transactions.begin(store.dataSource());
      TransactionalStore.Claimed claimed = claim(transaction, lease);
      parts.store().answered("claim", start);
      if (claimed instanceof TransactionalStore.Won won) {
        open.add(call.id());
        return new Verdict.Proceed(
            new TransactionalRun(
                parts,
                call,
                Entry.first(call, lease),
                transaction,
                won.completion(),
                () -> open.remove(call.id())));
      }
      transaction.dismiss();
      return claimed instanceof TransactionalStore.Found found
          ? new Claim(parts, call, null).read(found.record())
          : IN_PROGRESS;
    } catch (SQLException e) {
      throw parts.store().failed("claim", e);
    }
  }

  private TransactionalStore.Claimed claim(Transaction transaction, Lease lease)
      throws SQLException {
    try (var timeout = new NetworkTimeout(transaction.connection(), parts.store().timeout())) {
      return store.claim(transaction.connection(), lease);
    } catch (SQLException | RuntimeException | Error e) {
      transaction.rollback();
      throw e;
    }
  }
}
