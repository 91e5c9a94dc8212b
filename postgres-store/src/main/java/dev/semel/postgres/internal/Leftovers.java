package dev.semel.postgres.internal;

import dev.semel.store.RecordId;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Deletes listings and steps that count no more. A node of the first release knows neither table,
 * and leaves their rows behind when it completes, forgets or purges a record. Those are found by
 * going round each table, a stretch at a time.
 */
final class Leftovers {
  private static final int STRETCH = 1000;
  private static final RecordId START = new RecordId("", "");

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

  private static final String LAST_OF_FULL_STRETCH =
      "select namespace, reference from seen order by 1, 2 offset " + (STRETCH - 1);

  private final Map<String, String> listingsSeenUpTo = new ConcurrentHashMap<>();
  private volatile RecordId stepsSeenUpTo = START;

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

  void tidyListings(Connection connection, String namespace) throws SQLException {
    RecordId last =
        Statements.beginScan()
            .add(
                "with seen as materialized (select ctid, namespace, reference from semel_unsettled"
                    + " where namespace = ? and reference > ? order by reference limit "
                    + STRETCH
                    + ")"
                    + DELETE_LISTINGS
                    + LAST_OF_FULL_STRETCH,
                namespace,
                listingsSeenUpTo.getOrDefault(namespace, START.reference()))
            .commit()
            .run(connection, Leftovers::lastOrStart);
    listingsSeenUpTo.put(namespace, last.reference());
  }

  void tidySteps(Connection connection) throws SQLException {
    RecordId after = stepsSeenUpTo;
    stepsSeenUpTo =
        Statements.beginScan()
            .add(
                "with seen as materialized (select ctid, namespace, reference from semel_step where"
                    + " (namespace, reference) > (?, ?) order by namespace, reference limit "
                    + STRETCH
                    + ")"
                    + DELETE_STEPS
                    + LAST_OF_FULL_STRETCH,
                after.namespace(),
                after.reference())
            .commit()
            .run(connection, Leftovers::lastOrStart);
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

  private static RecordId lastOrStart(Statements.Results results) throws SQLException {
    ResultSet last = results.next();
    return last.next() ? new RecordId(last.getString(1), last.getString(2)) : START;
  }
}
