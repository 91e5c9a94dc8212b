package dev.semel.spring.it;

import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.RedisServer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/**
 * Two warehouses on one PostgreSQL, with their records and locks in one Redis. They stop with the
 * JVM.
 */
abstract class TwoNodes {
  static final Database database = PostgresServer.shared().newDatabase(Warehouse.SCHEMA);
  static final RedisServer redis = RedisServer.start();
  static final List<App> apps =
      Stream.generate(
              () ->
                  Warehouse.start(
                      database,
                      "semel.paths=/**",
                      "semel.methods=POST,PUT",
                      "semel.store=" + redis.url()))
          .limit(2)
          .toList();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(redis::close));
  }

  final App app = apps.get(0);
  final Warehouse.Stock stock = stock(0);

  static Warehouse.Stock stock(int node) {
    return apps.get(node % 2).bean(Warehouse.Stock.class);
  }

  static long left() {
    return database.number("select stock from item");
  }

  @BeforeEach
  void restock() {
    database.execute("truncate entry; update item set stock = 2000, version = 0");
    Warehouse.Api.work = () -> null;
  }
}
