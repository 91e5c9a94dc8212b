package dev.semel.sql.internal;

import dev.semel.store.Lease;
import dev.semel.store.ListPosition;
import dev.semel.store.ListTotals;
import dev.semel.store.Listing;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.UnsettledRun;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A dialect's SQL for the methods of {@code Store} on the list, which has their rules. Each gets
 * its connection as those of {@link LeasedRows} do.
 */
public interface RunRows {
  StoredRecord claimResumable(Connection connection, Lease lease, byte[] data) throws SQLException;

  boolean abandon(Connection connection, Lease lease, byte[] data, Listing listing)
      throws SQLException;

  boolean completeInDoubt(Connection connection, Lease lease, byte[] data, Listing listing)
      throws SQLException;

  List<UnsettledRun> lost(Connection connection, String namespace, int limit) throws SQLException;

  boolean enlist(Connection connection, RecordId id, long owner, Listing listing)
      throws SQLException;

  List<UnsettledRun> due(Connection connection, String namespace, String queue, int limit)
      throws SQLException;

  List<UnsettledRun> page(
      Connection connection, String namespace, @Nullable ListPosition after, int limit)
      throws SQLException;

  Optional<StoredRecord> findFrom(Connection connection, RecordId id, int offset)
      throws SQLException;

  ListTotals totals(Connection connection, String namespace) throws SQLException;

  boolean reopen(Connection connection, Lease lease, long previousOwner, byte[] data)
      throws SQLException;

  boolean rewrite(Connection connection, RecordId id, long owner, byte[] data) throws SQLException;
}
