package dev.semel.bench;

import dev.semel.spring.Idempotent;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisReactiveAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisRepositoriesAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** The echo of {@link Application} with the starter, guarded by its annotation. */
@EnableAutoConfiguration(
    exclude = {
      DataSourceAutoConfiguration.class,
      RedisAutoConfiguration.class,
      RedisReactiveAutoConfiguration.class,
      RedisRepositoriesAutoConfiguration.class
    })
@RestController
public class MvcApp {
  private final AtomicLong runs = new AtomicLong();

  public static void main(String[] arguments) {
    SpringApplication.run(MvcApp.class, arguments);
  }

  @PostMapping("/mvc-floor/orders")
  public ResponseEntity<Map<String, Object>> echo(@RequestBody Map<String, Object> order) {
    runs.incrementAndGet();
    return ResponseEntity.status(201).body(order);
  }

  @Idempotent
  @PostMapping("/mvc/orders")
  public ResponseEntity<Map<String, Object>> guardedEcho(@RequestBody Map<String, Object> order) {
    return echo(order);
  }

  @GetMapping("/runs")
  public long runs() {
    return runs.get();
  }

  @Bean
  static FilterRegistrationBean<FloorFilter> floor(Environment environment) {
    var floor =
        new FilterRegistrationBean<>(
            new FloorFilter(environment.getRequiredProperty("redis", Integer.class)));
    floor.addUrlPatterns("/mvc-floor/*");
    return floor;
  }
}
