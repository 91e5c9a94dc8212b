package dev.semel.mysql.internal;

import static dev.semel.mysql.internal.Fragments.NOW;
import static dev.semel.mysql.internal.Fragments.fromNow;
import static dev.semel.mysql.internal.Fragments.millis;
import static dev.semel.mysql.internal.Sql.join;
import static dev.semel.mysql.internal.Sql.sql;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Values for columns of {@code semel_record}, for an insert or an update. An update assigns them in
 * this order, and an expression sees those before it.
 */
final class Columns {
  private final Map<String, @Nullable Object> values = new LinkedHashMap<>();

  /** A whole row, which is neither listed nor watched and has no steps. */
  static Columns of(Lease lease) {
    // Times in place of nulls put a new row at the end of each index, where the pages are in
    // memory.
    return new Columns()
        .set("owner", lease.owner())
        .set("lease_ends_at", NOW)
        .set("started_at", millis(NOW))
        .set("listed_in", null)
        .set("queue", null)
        .set("due_at", NOW)
        .set("owners", null);
  }

  Columns set(String column, @Nullable Object value) {
    values.put(column, value);
    return this;
  }

  Columns leased(Lease lease) {
    return set("state", "running")
        .set("lease_ends_at", fromNow(lease.duration()))
        .set("expires_at", fromNow(lease.duration().plus(lease.retention())));
  }

  Columns watched(Lease lease) {
    return set("queue", watcherOf(lease));
  }

  /** The queue in which sweeps look for a lost run. A lock is never looked for. */
  static @Nullable String watcherOf(Lease lease) {
    return lease.retention().isZero() ? null : lease.id().namespace();
  }

  Columns abandoned(Duration retention, byte[] data) {
    return set("state", "abandoned").set("expires_at", fromNow(retention)).set("data", data);
  }

  Columns completed(Lease lease, byte[] data) {
    return set("state", "completed")
        .set("expires_at", fromNow(lease.retention()))
        .set("data", data)
        .set("queue", null)
        .set("owners", null);
  }

  /** Left to itself, MariaDB may walk another index, and wait for the locked rows of other keys. */
  Sql update(Sql condition) {
    var assignments = new ArrayList<Sql>();
    values.forEach((column, value) -> assignments.add(sql(column + " = ?", value)));
    return sql(
        "update semel_record force index (primary) set ? where ?",
        join(", ", assignments),
        condition);
  }

  /** Inserts nothing if the key has a row, and then holds a shared lock on that. */
  Sql insertIfAbsent(RecordId id) {
    return insert(id, "values (?)");
  }

  /** The same, and nothing unless the condition holds. */
  Sql insertIfAbsent(RecordId id, Sql condition) {
    return sql("? where ?", insert(id, "select ? from dual"), condition);
  }

  /** Null is the default of each column that may have it, so those are left out. */
  private Sql insert(RecordId id, String source) {
    var names = new StringJoiner(", ").add("namespace").add("reference");
    List<Object> row = new ArrayList<>(List.of(id.namespace(), id.reference()));
    values.forEach(
        (column, value) -> {
          if (value != null) {
            names.add(column);
            row.add(value);
          }
        });
    return sql("insert ignore into semel_record (" + names + ") " + source, join(", ", row));
  }
}
