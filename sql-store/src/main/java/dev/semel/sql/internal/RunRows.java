package dev.semel.sql.internal;

import dev.semel.internal.recovery.RunIndex;
import dev.semel.internal.recovery.RunIndex.Listing;
import dev.semel.internal.recovery.RunIndex.Position;
import dev.semel.internal.recovery.RunIndex.Run;
import dev.semel.internal.recovery.RunIndex.Totals;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A dialect's SQL for the methods of {@link RunIndex}, which has their rules. Each gets its
 * connection as those of {@link LeasedRows} do.
 */
public interface RunRows {
  StoredRecord claimResumable(Connection connection, Lease lease, byte[] data) throws SQLException;

  boolean abandon(Connection connection, Lease lease, byte[] data, Listing listing)
      throws SQLException;

  boolean completeInDoubt(Connection connection, Lease lease, byte[] data, Listing listing)
      throws SQLException;

  List<Run> lost(Connection connection, String namespace, int limit) throws SQLException;

  boolean enlist(Connection connection, RecordId id, long owner, Listing listing)
      throws SQLException;

  List<Run> due(Connection connection, String namespace, String queue, int limit)
      throws SQLException;

  List<Run> page(Connection connection, String namespace, @Nullable Position after, int limit)
      throws SQLException;

  Totals totals(Connection connection, String namespace) throws SQLException;

  boolean reopen(Connection connection, Lease lease, long previousOwner, byte[] data)
      throws SQLException;

  boolean rewrite(Connection connection, RecordId id, long owner, byte[] data) throws SQLException;
}
