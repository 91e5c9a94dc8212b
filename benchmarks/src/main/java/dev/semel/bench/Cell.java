package dev.semel.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** One thing to measure. */
record Cell(String way, Kind kind, int connections) {
  enum Kind {
    FIRST,
    REPLAY,
    GET
  }

  /** In the order of a round, so that the cells that are compared follow each other. */
  static List<Cell> all() {
    List<Cell> cells = new ArrayList<>();
    for (int connections : new int[] {1, 32, 256}) {
      add(
          cells,
          Kind.FIRST,
          connections,
          "floor",
          "redis",
          "by-hand",
          "postgres",
          "memory",
          "unguarded");
      if (connections == 32) {
        add(cells, Kind.FIRST, 32, "excluded");
      }
      add(cells, Kind.REPLAY, connections, "floor", "redis", "by-hand", "memory", "postgres");
    }
    add(cells, Kind.FIRST, 32, "floor-delayed", "redis-delayed", "by-hand-delayed");
    add(cells, Kind.REPLAY, 32, "floor-delayed", "redis-delayed", "by-hand-delayed");
    add(cells, Kind.FIRST, 32, "replicated", "confirmed");
    add(cells, Kind.FIRST, 32, "insert", "transactional", "autocommit");
    add(cells, Kind.REPLAY, 32, "transactional");
    add(cells, Kind.FIRST, 32, "mysql-insert", "mysql-transactional", "mysql-autocommit", "mysql");
    add(cells, Kind.REPLAY, 32, "mysql-transactional", "mysql");
    add(cells, Kind.GET, 32, "unguarded", "redis");
    return cells;
  }

  String path() {
    return "/"
        + way
        + (way.matches("(mysql-)?(insert|transactional|autocommit)") ? "/rows" : "/orders");
  }

  @Override
  public String toString() {
    return way + " " + kind.name().toLowerCase(Locale.ROOT) + " " + connections;
  }

  private static void add(List<Cell> cells, Kind kind, int connections, String... ways) {
    Stream.of(ways).forEach(way -> cells.add(new Cell(way, kind, connections)));
  }
}
