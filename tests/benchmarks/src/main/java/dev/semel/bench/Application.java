package dev.semel.bench;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.memory.MemoryStore;
import dev.semel.mysql.MySqlStore;
import dev.semel.postgres.PostgresStore;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.servlet.IdempotencyFilterBuilder;
import dev.semel.store.Store;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisRepositoriesAutoConfiguration;
import org.springframework.boot.web.servlet.ServletContextInitializer;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/**
 * Echoes an order. The first segment of the path chooses the guard, so that all ways share one JIT
 * and one heap.
 */
@EnableAutoConfiguration(
    exclude = {RedisAutoConfiguration.class, RedisRepositoriesAutoConfiguration.class})
@RestController
public class Application {
  private final AtomicLong runs = new AtomicLong();
  private final MemoryStore memory = MemoryStore.withBudget(1L << 30);
  private final HikariDataSource pool = new HikariDataSource();

  private final HikariDataSource mysqlPool = new HikariDataSource();

  Application(Environment environment) {
    pool.setJdbcUrl(environment.getRequiredProperty("database"));
    mysqlPool.setJdbcUrl(environment.getRequiredProperty("mysql"));
  }

  public static void main(String[] arguments) {
    SpringApplication.run(Application.class, arguments);
  }

  @PostMapping("/{way}/orders")
  ResponseEntity<Map<String, Object>> echo(@RequestBody Map<String, Object> order) {
    runs.incrementAndGet();
    return ResponseEntity.status(201).body(order);
  }

  /** Of the order, only the customer is in this response, and its ids are random. */
  @PostMapping("/{way}/receipts")
  ResponseEntity<Receipt> receipt(@RequestBody Map<String, Object> order) {
    runs.incrementAndGet();
    return ResponseEntity.status(201).body(Receipt.of(String.valueOf(order.get("customerId"))));
  }

  @PostMapping({"/{way}/forms", "/{way}/uploads"})
  ResponseEntity<Receipt> submit(@RequestParam String customerId) {
    return receipt(Map.of("customerId", customerId));
  }

  @GetMapping("/{way}/orders")
  String list() {
    runs.incrementAndGet();
    return "[]";
  }

  /** The unguarded insert, in a transaction as a service would run it. */
  @PostMapping({"/insert/rows", "/mysql-insert/rows"})
  ResponseEntity<Map<String, Object>> insert(
      @RequestBody Map<String, Object> order, HttpServletRequest request) throws SQLException {
    try (Connection connection = poolFor(request).getConnection()) {
      connection.setAutoCommit(false);
      insertRow(connection, order);
      connection.commit();
    }
    return echo(order);
  }

  @PostMapping({"/transactional/rows", "/mysql-transactional/rows"})
  ResponseEntity<Map<String, Object>> insertGuarded(
      @RequestBody Map<String, Object> order, HttpServletRequest request) throws SQLException {
    insertRow(IdempotencyFilter.attempt(request).orElseThrow().connection(), order);
    return echo(order);
  }

  @GetMapping("/runs")
  long runs() {
    return runs.get();
  }

  @PostMapping("/clear")
  void clear() {
    memory.clear();
  }

  @GetMapping("/heap")
  long liveHeap() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  @Bean
  ServletContextInitializer guards(Environment environment) {
    Map<String, Filter> guards = new HashMap<>();
    int port = environment.getRequiredProperty("redis", Integer.class);
    guards.put("floor", new FloorFilter(port));
    guards.put("by-hand", new ByHandFilter(port));
    for (String link : List.of("", "-delayed")) {
      String url = "redis://127.0.0.1:" + environment.getRequiredProperty("redis" + link);
      guards.put("redis" + link, semel().store(url).build());
    }
    guards.put(
        "postgres-delayed",
        semel().store(environment.getRequiredProperty("database-delayed")).build());
    guards.put(
        "mysql-delayed", semel().store(environment.getRequiredProperty("mysql-delayed")).build());
    String primary = environment.getRequiredProperty("primary");
    guards.put("replicated", semel().store(primary + "?replicas=0").build());
    guards.put("confirmed", semel().store(primary).build());
    String redis = "redis://127.0.0.1:" + port;
    String key = Base64.getEncoder().encodeToString(new byte[32]);
    guards.put("encrypted", semel().store(redis).encryptionKeys(key).build());
    guards.put("jersey-floor", new FloorFilter(port));
    Store postgres = PostgresStore.using(pool);
    guards.put("memory", semel().store(memory).build());

    guards.put("postgres", semel().store(postgres).build());
    guards.put("transactional", semel().store(postgres).transactional(true).build());
    Store mysql = MySqlStore.using(mysqlPool);
    guards.put("mysql", semel().store(mysql).build());
    guards.put("mysql-transactional", semel().store(mysql).transactional(true).build());
    return context -> {
      guards.forEach(
          (way, filter) ->
              context
                  .addFilter(way, filter)
                  .addMappingForUrlPatterns(null, true, "/" + way + "/*"));
      JerseyOrders.addTo(context, redis, runs);
    };
  }

  private static IdempotencyFilterBuilder semel() {
    return IdempotencyFilter.builder().scopeHeaders(Input.USER_HEADER);
  }

  private HikariDataSource poolFor(HttpServletRequest request) {
    return request.getRequestURI().startsWith("/mysql") ? mysqlPool : pool;
  }

  private static void insertRow(Connection connection, Map<String, Object> order)
      throws SQLException {
    try (PreparedStatement insert =
        connection.prepareStatement("insert into purchase (customer) values (?)")) {
      insert.setObject(1, order.get("customerId"));
      insert.executeUpdate();
    }
  }
}
