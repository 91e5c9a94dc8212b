package dev.semel.postgres.internal;

import dev.semel.store.RecordId;
import java.sql.Connection;
import java.sql.SQLException;

/** Deletes listings and steps that count no more. */
final class Leftovers {

  /**
   * Follows a query named {@code seen}. A row that has changed since then has another {@code ctid},
   * and stays. No delete waits for another, so none can deadlock.
   */
  private static final String DELETE_SEEN =
      ", gone as (delete from %1$s where ctid = any (array(select ctid from %1$s u where ctid = any"
          + " (array(select ctid from seen)) and not %2$s for update skip locked)) returning 1) ";

  private static final String DELETE_LISTINGS =
      DELETE_SEEN.formatted("semel_unsettled", Fragments.LISTING_COUNTS);

  /**
   * An expired record keeps its steps until it is purged, as its renewal may be about to commit.
   */
  private static final String DELETE_STEPS =
      DELETE_SEEN.formatted(
          "semel_step",
          "coalesce((select r.state <> 'completed' from semel_record r where "
              + Fragments.ITS_RECORD
              + "), false)");

  private Leftovers() {}

  /** Adds a statement whose result says nothing. */
  static Statements deleteListing(Statements sql, RecordId id) {
    return deleteOfRecord(sql, "semel_unsettled", DELETE_LISTINGS, id);
  }

  /** Adds a statement whose result says nothing. */
  static Statements deleteSteps(Statements sql, RecordId id) {
    return deleteOfRecord(sql, "semel_step", DELETE_STEPS, id);
  }

  private static Statements deleteOfRecord(
      Statements sql, String table, String delete, RecordId id) {
    return sql.add(
        "with seen as (select ctid from "
            + table
            + " where "
            + Fragments.KEY
            + ")"
            + delete
            + "select",
        id.namespace(),
        id.reference());
  }

  /** Deletes up to {@code limit} listings of expired records, and says how many. */
  static int purgeListings(Connection connection, int limit) throws SQLException {
    return Statements.beginScan()
        .add(
            "with seen as materialized (select ctid from semel_unsettled u where expires_at < now()"
                + " and not "
                + Fragments.LISTING_COUNTS
                + " order by expires_at limit ?)"
                + DELETE_LISTINGS
                + "select count(*) from gone",
            limit)
        .commit()
        .run(connection, Statements.Results::count);
  }
}
