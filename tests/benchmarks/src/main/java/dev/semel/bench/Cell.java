package dev.semel.bench;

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

  static List<Cell> of(Kind kind, int connections, String... ways) {
    return Stream.of(ways).map(way -> new Cell(way, kind, connections)).toList();
  }

  /** The ways whose rate this one's is divided by. */
  List<String> baselines() {
    String variant = way.replaceFirst("^.*?(-delayed|-receipt|$)", "$1");
    List<String> baselines =
        switch (way.substring(0, way.length() - variant.length())) {
          case "redis" -> kind == Kind.GET ? List.of("unguarded") : List.of("floor", "by-hand");
          case "postgres", "mysql" -> List.of("redis");
          case "confirmed" -> List.of("replicated");
          case "memory" -> List.of("unguarded");
          case "transactional" -> List.of("insert");
          case "mysql-transactional" -> List.of("mysql-insert");
          case "spring-transactional" -> List.of("spring-insert");
          case "webflux" -> List.of("webflux-floor");
          case "gateway" -> List.of("gateway-unguarded");
          default -> List.of();
        };
    return baselines.stream().map(baseline -> baseline + variant).toList();
  }

  Cell with(String otherWay) {
    return new Cell(otherWay, kind, connections);
  }

  String path() {
    if (way.endsWith("-receipt")) {
      return "/" + way + "/receipts";
    }
    return "/" + way + (way.matches(".*(insert|transactional)") ? "/rows" : "/orders");
  }

  String request() {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  @Override
  public String toString() {
    return way + " " + request() + " " + connections;
  }
}
