package dev.semel.concurrency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.rig.SqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class VersionedTableTest {
  @AutoClose final Shop shop = new Shop();
  @AutoClose final Connection connection = shop.database.connect();

  static Stream<Arguments> tables() {
    return Stream.of(
        Arguments.of(SqlServer.POSTGRES, VersionedTable.onXmin("product", "id")),
        Arguments.of(SqlServer.POSTGRES, VersionedTable.onColumn("product", "id", "version")),
        Arguments.of(SqlServer.MYSQL, VersionedTable.onColumn("product", "id", "version")));
  }

  @ParameterizedTest
  @MethodSource("tables")
  void tellsChangedFromGone(SqlServer server, VersionedTable table) throws SQLException {
    try (var own = new Shop(server);
        Connection itsConnection = own.database.connect()) {
      expectChangedAndGone(own, itsConnection, table);
    }
  }

  private static void expectChangedAndGone(Shop shop, Connection connection, VersionedTable table)
      throws SQLException {
    Versioned<Integer> read = table.read(connection, 1, row -> row.getInt("stock")).orElseThrow();
    String next = table.update(connection, 1, read.version(), Map.of("stock", 5));

    assertThat(table.read(connection, 1, row -> row.getInt("stock")))
        .contains(new Versioned<>(5, next));
    assertThatThrownBy(() -> table.update(connection, 1, read.version(), Map.of("stock", 6)))
        .isInstanceOf(ConflictException.class);
    assertThatThrownBy(() -> table.delete(connection, 1, read.version()))
        .isInstanceOf(ConflictException.class);
    assertThat(
            IfMatchTest.refusal(
                    () ->
                        table.update(
                            connection,
                            1,
                            IfMatch.parse(read.etag() + ", \"';--\""),
                            Map.of("stock", 6)))
                .headers())
        .containsEntry("ETag", IfMatch.etag(next));
    assertThat(shop.stock()).isEqualTo(5);

    table.delete(connection, 1, IfMatch.parse("*"));
    assertThat(
            IfMatchTest.refusal(() -> table.update(connection, 1, next, Map.of("stock", 6)))
                .problem()
                .code())
        .isEqualTo("gone");
    assertThat(table.read(connection, 1, row -> 0)).isEmpty();
  }

  @Test
  void namesAndValuesStayText() throws SQLException {
    shop.database.execute(
        "create schema \"My Shop\"; create table \"My Shop\".\"a\"\"; b?\" (\"order\" text primary"
            + " key, \"Name\" text, note text); insert into \"My Shop\".\"a\"\"; b?\" values"
            + " ('it''s', '', '')");
    VersionedTable table = VersionedTable.onXmin("a\"; b?", "order").inSchema("My Shop");
    Map<String, String> values = new HashMap<>(Map.of("Name", "'; drop table product"));
    values.put("note", null);

    table.update(connection, "it's", IfMatch.parse("*"), values);

    assertThat(
            table
                .read(connection, "it's", row -> row.getString("Name") + row.getString("note"))
                .orElseThrow()
                .value())
        .isEqualTo("'; drop table productnull");
  }

  @Test
  void changeSeenAboveReadCommittedIsConflict() throws SQLException {
    VersionedTable table = VersionedTable.onXmin("product", "id");
    connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    connection.setAutoCommit(false);
    String version = table.read(connection, 1, row -> 0).orElseThrow().version();
    shop.database.execute("update product set stock = 1");

    assertThatThrownBy(() -> table.update(connection, 1, version, Map.of("stock", 2)))
        .isInstanceOf(ConflictException.class);
  }
}
