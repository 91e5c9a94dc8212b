package dev.semel.bench;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** One thing to measure. */
record Cell(String way, Input input, Kind kind, int connections) {
  enum Kind {
    FIRST,
    REPLAY,
    GET
  }

  Cell(String way, Kind kind, int connections) {
    this(way, Input.ORDER, kind, connections);
  }

  static List<Cell> of(Kind kind, int connections, String... ways) {
    return Stream.of(ways).map(way -> new Cell(way, kind, connections)).toList();
  }

  /** At 32 connections. */
  static List<Cell> of(Kind kind, List<Input> inputs, String... ways) {
    return inputs.stream()
        .flatMap(input -> Stream.of(ways).map(way -> new Cell(way, input, kind, 32)))
        .toList();
  }

  /** The ways that this one is compared with, where they are measured. */
  List<String> baselines() {
    return switch (way) {
      case "redis" -> List.of("floor", "by-hand", "unguarded");
      case "postgres", "mysql", "encrypted" -> List.of("redis");
      case "postgres-delayed", "mysql-delayed" -> List.of("redis-delayed");
      case "confirmed" -> List.of("replicated");
      case "memory", "floor" -> List.of("unguarded");
      case "transactional" -> List.of("insert");
      case "mysql-transactional" -> List.of("mysql-insert");
      case "spring-transactional" -> List.of("spring-insert");
      case "webflux", "mvc", "jersey" -> List.of(way + "-floor");
      case "gateway" -> List.of("gateway-unguarded");
      default -> List.of();
    };
  }

  Cell with(String otherWay) {
    return new Cell(otherWay, input, kind, connections);
  }

  Cell at(int otherConnections) {
    return new Cell(way, input, kind, otherConnections);
  }

  String path() {
    return "/" + way + "/" + (way.matches(".*(insert|transactional)") ? "rows" : input.endpoint);
  }

  String request() {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  @Override
  public String toString() {
    return way + " " + request() + " " + connections + (input == Input.ORDER ? "" : " " + input);
  }
}
