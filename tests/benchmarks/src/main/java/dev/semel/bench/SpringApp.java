package dev.semel.bench;

import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisReactiveAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisRepositoriesAutoConfiguration;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** The insert of {@link Application}, with the starter and in a transaction of Spring's. */
@EnableAutoConfiguration(
    exclude = {
      RedisAutoConfiguration.class,
      RedisReactiveAutoConfiguration.class,
      RedisRepositoriesAutoConfiguration.class
    })
@RestController
public class SpringApp {
  private final AtomicLong runs = new AtomicLong();
  private final JdbcTemplate jdbc;
  private final TransactionTemplate transaction;

  SpringApp(JdbcTemplate jdbc, TransactionTemplate transaction) {
    this.jdbc = jdbc;
    this.transaction = transaction;
  }

  public static void main(String[] arguments) {
    SpringApplication.run(SpringApp.class, arguments);
  }

  @PostMapping("/{way}/rows")
  ResponseEntity<Map<String, Object>> insert(@RequestBody Map<String, Object> order) {
    transaction.executeWithoutResult(
        status ->
            jdbc.update("insert into purchase (customer) values (?)", order.get("customerId")));
    runs.incrementAndGet();
    return ResponseEntity.status(201).body(order);
  }

  @GetMapping("/runs")
  long runs() {
    return runs.get();
  }
}
