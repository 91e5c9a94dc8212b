package dev.semel.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.semel.rig.Database;
import dev.semel.rig.Io;
import dev.semel.rig.RedisServer;
import dev.semel.rig.SqlServer;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A store on a real server, whose content can be saved as lines of text and loaded into another
 * server. Times to live are saved as they are left, so they start again at each load.
 */
record StoreImage(String url, Supplier<List<String>> saver, Consumer<List<String>> loader) {
  /** Gives a line for each key: its type, its time to live, and then its name and items in hex. */
  private static final String SAVE_KEYS =
      """
      local lines, keys = {}, redis.call('keys', '*')
      table.sort(keys)
      for _, key in ipairs(keys) do
        local kind = redis.call('type', key).ok
        local items = kind == 'string' and {redis.call('get', key)}
          or kind == 'hash' and redis.call('hgetall', key)
          or redis.call('zrange', key, 0, -1, 'withscores')
        local line = kind .. ' ' .. redis.call('pttl', key) .. ' ' .. key
        for _, item in ipairs(items) do
          line = line .. ' x' .. item:gsub('.', function(c) return ('%02x'):format(c:byte()) end)
        end
        lines[#lines + 1] = line
      end
      return lines
      """;

  private static final String LOAD_KEYS =
      """
      for _, line in ipairs(ARGV) do
        local kind, ttl, key, rest = line:match('(%S+) (%S+) (%S+)(.*)')
        local items = {}
        for hex in rest:gmatch('x(%x*)') do
          items[#items + 1] = hex:gsub('..', function(h) return string.char(tonumber(h, 16)) end)
        end
        for i = 1, #items, 2 do
          if kind == 'string' then redis.call('set', key, items[i])
          elseif kind == 'hash' then redis.call('hset', key, items[i], items[i + 1])
          else redis.call('zadd', key, items[i + 1], items[i]) end
        end
        if ttl ~= '-1' then redis.call('pexpire', key, ttl) end
      end
      return 'loaded'
      """;

  /** An empty store of a kind: {@code redis}, {@code postgres} or {@code mysql}. */
  static StoreImage start(String kind, Consumer<AutoCloseable> closer) {
    if (kind.equals("redis")) {
      RedisServer redis = RedisServer.start();
      closer.accept(redis);
      return new StoreImage(
          redis.url(),
          () -> redis.cli("eval", SAVE_KEYS, "0").lines().toList(),
          lines -> load(redis, lines));
    }
    Database database =
        (kind.equals("postgres") ? SqlServer.POSTGRES : SqlServer.MYSQL).newDatabase();
    return new StoreImage(
        database.url(),
        () -> Io.get(() -> save(database)),
        lines -> database.execute(String.join("\n", lines)));
  }

  private static void load(RedisServer redis, List<String> lines) {
    String answer =
        redis.cli(
            Stream.concat(Stream.of("eval", LOAD_KEYS, "0"), lines.stream())
                .toArray(String[]::new));
    if (!answer.equals("loaded")) {
      throw new IllegalStateException(answer);
    }
  }

  /** The migrations as they are shipped, and then an insert for each row. */
  private static List<String> save(Database database) throws Exception {
    SqlServer server = database.server();
    List<String> lines = new ArrayList<>();
    for (String script :
        server.choose(
            List.of(
                "postgres/migration/R__semel_1_record.sql",
                "postgres/migration/R__semel_2_recovery.sql"),
            List.of("mysql/migration/R__semel_1_record.sql"))) {
      try (var text = StoreImage.class.getResourceAsStream("/dev/semel/" + script)) {
        lines.add(
            new String(text.readAllBytes(), UTF_8)
                .replaceAll("--.*", "")
                .replaceAll("\\s+", " ")
                .strip());
      }
    }
    try (Connection connection = database.connect()) {
      for (String table :
          server.choose(
              List.of("semel_record", "semel_step", "semel_unsettled"),
              List.of("semel_record", "semel_step"))) {
        lines.addAll(inserts(server, connection, table));
      }
    }
    return lines;
  }

  private static List<String> inserts(SqlServer server, Connection connection, String table)
      throws SQLException {
    List<String> literals = new ArrayList<>();
    List<String> inserts = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      try (ResultSet columns =
          statement.executeQuery(
              "select column_name, data_type from information_schema.columns where table_name = '"
                  + table
                  + "' and table_schema = "
                  + server.choose("current_schema()", "database()")
                  + " order by ordinal_position")) {
        while (columns.next()) {
          literals.add(literal(columns.getString(1), columns.getString(2)));
        }
      }
      try (ResultSet rows =
          statement.executeQuery(
              "select " + String.join(", ", literals) + " from " + table + " order by reference")) {
        while (rows.next()) {
          List<Object> values = new ArrayList<>();
          for (int i = 1; i <= literals.size(); i++) {
            Object value = rows.getObject(i);
            values.add(value instanceof Blob ? rows.getBytes(i) : value);
          }
          inserts.add(
              values.stream()
                  .map(StoreImage::text)
                  .collect(joining(", ", "insert into " + table + " values (", ");")));
        }
      }
    }
    return inserts;
  }

  /** An expression that gives a column's value as SQL. */
  private static String literal(String column, String type) {
    return (switch (type) {
          case "timestamp with time zone" ->
              "case when isfinite(#) then 'now() + interval ''' || round(extract(epoch from # -"
                  + " now()), 3) || ' s''' else quote_literal(#) end";
          case "datetime" ->
              "concat('utc_timestamp(6) + interval ', timestampdiff(microsecond, utc_timestamp(6),"
                  + " #), ' microsecond')";
          case "text", "bytea" -> "quote_nullable(#)";
          case "varbinary" -> "cast(quote(#) as char)";
          default -> "#";
        })
        .replace("#", column);
  }

  private static String text(Object value) {
    return value instanceof byte[] bytes
        ? "x'" + HexFormat.of().formatHex(bytes) + "'"
        : String.valueOf(value);
  }
}
