package dev.semel.postgres.internal;

import static java.util.concurrent.TimeUnit.MINUTES;

import dev.semel.internal.Threads;
import dev.semel.internal.transaction.SqlStates;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Builds the index of unfinished runs on a table that is in use, while claims go on. That may take
 * long, so it has a thread and a connection apart from the store's workers.
 */
final class IndexBuild {
  private static final Logger log = LoggerFactory.getLogger(IndexBuild.class);
  private static final String NAME = "semel_record_unfinished";
  private static final String COLUMNS = " (namespace, lease_ends_at) where " + Fragments.UNLISTED;

  /** It gives up rather than make claims queue behind its request for the lock. */
  private static final String AT_ONCE =
      """
      do $$ begin
        if %s and to_regclass('%s') is null then
          set local lock_timeout = '100ms';
          create index %2$s on semel_record %s;
        end if;
      exception when lock_not_available then null;
      end $$\
      """;

  /** The table itself, or its partitions. */
  private static final String PARTS =
      "pg_class c where c.relkind = 'r' and (c.oid = 'semel_record'::regclass or c.oid in (select"
          + " relid from pg_partition_tree('semel_record')))";

  private static final String PARTS_TO_BUILD =
      """
      select c.oid::regclass::text, c.relnamespace::regnamespace::text,
        '%1$s' || case when c.relispartition then '_' || c.oid else '' end
      from %2$s and not exists (select from pg_index x join pg_class i on i.oid = x.indexrelid
        where x.indrelid = c.oid and x.indisvalid and i.relname like '%1$s%%')\
      """
          .formatted(NAME, PARTS);

  /** The server does not show on which table another user builds. */
  private static final String NO_BUILD_RUNS =
      "not exists (select from pg_stat_progress_create_index where datname = current_database() and"
          + " (relid is null or relid in (select c.oid from "
          + PARTS
          + ")))";

  /**
   * Two builds at once would deadlock. A node holds this lock until the server shows its build. It
   * is a record, since a session's advisory lock would get lost behind a pooler.
   */
  private static final RecordId LOCK = new RecordId("semel", "index");

  private record Part(String table, String schema, String index) {}

  private final DataSource database;
  private final AtomicBoolean running = new AtomicBoolean();
  private volatile @Nullable String failure;
  private volatile long failedAt;

  IndexBuild(DataSource database) {
    this.database = database;
  }

  /** Builds it in the caller's transaction, if writes then wait for a few milliseconds only. */
  static void atOnceIfSmall(Statement statement) throws SQLException {
    statement.execute(
        atOnceIf("(select coalesce(sum(pg_relation_size(c.oid)), 0) < 8e6 from " + PARTS + ")"));
  }

  /** Does nothing while this node builds, or for a minute after its build has failed. */
  void start() {
    boolean due = failure == null || System.nanoTime() - failedAt > MINUTES.toNanos(1);
    if (due && running.compareAndSet(false, true)) {
      Threads.named("semel-postgres-index").newThread(this::run).start();
    }
  }

  /** Why the last build failed, if it did. */
  @Nullable String failure() {
    return failure;
  }

  private void run() {
    try (Connection connection = database.getConnection()) {
      boolean autoCommit = connection.getAutoCommit();
      connection.setAutoCommit(true);
      try (Statement statement = connection.createStatement()) {
        buildUnlessAnotherDoes(connection, statement);
      } finally {
        connection.setAutoCommit(autoCommit);
      }
      failure = null;
    } catch (SQLException | RuntimeException e) {
      log.debug("The index {} could not be built", NAME, e);
      // A conflict is another node that wants to build it too.
      if (!SqlStates.isConflict(e)) {
        failedAt = System.nanoTime();
        failure = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      }
    } finally {
      running.set(false);
    }
  }

  private static void buildUnlessAnotherDoes(Connection connection, Statement statement)
      throws SQLException {
    long owner = ThreadLocalRandom.current().nextLong();
    if (!lock(connection, new Lease(LOCK, owner, Duration.ofSeconds(20), Duration.ZERO))) {
      return;
    }
    try {
      for (Part part : partsToBuild(statement)) {
        log.info("Building the index {} on {}, while claims go on", part.index(), part.table());
        // A build that failed has left its index behind, not valid.
        statement.execute(
            "drop index concurrently if exists " + part.schema() + "." + part.index());
        statement.execute(
            "create index concurrently " + part.index() + " on " + part.table() + COLUMNS);
      }
      // A partitioned table's own index only gathers those of its partitions.
      statement.execute(atOnceIf("true"));
    } finally {
      var unused =
          new Statements()
              .add(
                  "delete from semel_record where " + Fragments.KEY + " and owner = ?",
                  LOCK.namespace(),
                  LOCK.reference(),
                  owner)
              .run(connection, results -> true);
    }
  }

  private static boolean lock(Connection connection, Lease lease) throws SQLException {
    return new Statements()
        .add(
            Fragments.INSERT + NO_BUILD_RUNS + Fragments.OR_REPLACE_EXPIRED + " returning 1",
            Fragments.values("running", lease, new byte[0]))
        .run(connection, Statements.Results::any);
  }

  private static List<Part> partsToBuild(Statement statement) throws SQLException {
    List<Part> parts = new ArrayList<>();
    try (ResultSet rows = statement.executeQuery(PARTS_TO_BUILD)) {
      while (rows.next()) {
        parts.add(new Part(rows.getString(1), rows.getString(2), rows.getString(3)));
      }
    }
    return parts;
  }

  private static String atOnceIf(String condition) {
    return AT_ONCE.formatted(condition, NAME, COLUMNS);
  }
}
