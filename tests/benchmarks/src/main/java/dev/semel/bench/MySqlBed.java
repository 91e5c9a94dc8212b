package dev.semel.bench;

import dev.semel.internal.record.Keys;
import dev.semel.mysql.MySqlStore;
import dev.semel.rig.Database;
import dev.semel.rig.MySqlServer;
import dev.semel.store.Store;

/** MariaDB or MySQL as the benchmarks run it. */
final class MySqlBed {
  private MySqlBed() {}

  /** Each commit is synced, and the tables fit in memory, as PostgreSQL's do in the page cache. */
  static MySqlServer start() {
    return new MySqlServer(
        "innodb-flush-log-at-trx-commit=1",
        "innodb-flush-method=O_DIRECT",
        "innodb-buffer-pool-size=3G",
        MySqlServer.isMariaDb() ? "innodb-log-file-size=1G" : "innodb-redo-log-capacity=1G",
        "skip-log-bin");
  }

  /** One statement, as a commit for each row would take many minutes. */
  static Store filled(Database database, int count) {
    Store store = MySqlStore.open(database.url());
    store.find(Keys.ofOperation("semel", "any", "any")).join();
    database.execute(
        """
        insert into semel_record (namespace, reference, state, owner, lease_ends_at, expires_at, data, due_at)
        with recursive upto (n) as (select 0 union all select n + 1 from upto where n < 999)
        select 'semel', left(replace(replace(to_base64(unhex(sha2(a.n * 1000 + b.n, 256))), '+', '-'), '/', '_'), 43),
          'completed', b.n, utc_timestamp(), utc_timestamp() + interval 1 day, repeat('x', 400), utc_timestamp()
        from upto a, upto b limit %d
        """
            .formatted(count));
    database.execute("analyze table semel_record");
    return store;
  }

  static long recordBytes(Database database) {
    database.execute("analyze table semel_record");
    return database.number(
        "select data_length + index_length from information_schema.tables where table_schema ="
            + " database() and table_name = 'semel_record'");
  }
}
