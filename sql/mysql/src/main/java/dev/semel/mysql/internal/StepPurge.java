package dev.semel.mysql.internal;

import static dev.semel.mysql.internal.Fragments.IS_LIVE;
import static dev.semel.mysql.internal.Fragments.IS_WRITABLE;
import static dev.semel.mysql.internal.Fragments.NOW;
import static dev.semel.mysql.internal.Fragments.key;
import static dev.semel.mysql.internal.Sql.sql;

import dev.semel.store.RecordId;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the rows of {@code semel_step} that have stopped counting. That happens with the one
 * statement that ends their record, and for good, so the rows themselves may go later.
 */
final class StepPurge {
  private static final Logger log = LoggerFactory.getLogger(StepPurge.class);

  /** A row that a crash or an expiry leaves behind goes within this time. */
  static final Sql NEXT_CHECK = Fragments.fromNow(Duration.ofHours(1));

  /** The rows of one owner of a record. */
  private record Owned(RecordId id, long owner, boolean counts) {}

  private StepPurge() {}

  /** Follows the end of a record, which stands even if this fails. */
  static void afterEnd(Session session, RecordId id) {
    try {
      for (Owned steps : new LinkedHashSet<>(find(session, key(id)))) {
        if (!steps.counts()) {
          delete(session, steps);
        }
      }
    } catch (SQLException e) {
      log.debug("A run's steps are left to the purge", e);
    }
  }

  /** Looks at up to {@code limit} rows whose time has come, and says at how many. */
  static int ofLeftovers(Session session, int limit) throws SQLException {
    List<Owned> due =
        find(session, sql("? and check_at < ? order by check_at limit ?", IS_WRITABLE, NOW, limit));
    for (Owned steps : new LinkedHashSet<>(due)) {
      if (steps.counts()) {
        session.update(sql("update ? set check_at = ?", unlocked(steps), NEXT_CHECK));
      } else {
        delete(session, steps);
      }
    }
    return due.size();
  }

  private static List<Owned> find(Session session, Sql condition) throws SQLException {
    return session.list(
        sql(
            "select namespace, reference, owner, exists (select 1 from semel_record r where"
                + " r.namespace = s.namespace and r.reference = s.reference and ? and"
                + " find_in_set(s.owner, r.owners)) from semel_step s where ?",
            IS_LIVE,
            condition),
        StepPurge::read);
  }

  private static Owned read(ResultSet row) throws SQLException {
    return new Owned(
        new RecordId(row.getString(1), row.getString(2)), row.getLong(3), row.getBoolean(4));
  }

  private static void delete(Session session, Owned steps) throws SQLException {
    session.update(sql("delete semel_step from ?", unlocked(steps)));
  }

  /** Leaves out the row of a step whose transaction is still open, perhaps on a frozen node. */
  private static Sql unlocked(Owned steps) {
    Sql owned = sql("? and owner = ?", key(steps.id()), steps.owner());
    return sql(
        "(select number as free from semel_step force index (primary) where ? limit 1000000 for"
            + " update skip locked) unlocked straight_join semel_step force index (primary) on ?"
            + " and number = free",
        owned,
        owned);
  }
}
