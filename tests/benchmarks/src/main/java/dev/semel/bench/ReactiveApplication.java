package dev.semel.bench;

import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisReactiveAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisRepositoriesAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.embedded.netty.NettyReactiveWebServerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.WebFilter;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** {@link Application} on WebFlux, and the gateway's upstream. */
@EnableAutoConfiguration(
    exclude = {
      DataSourceAutoConfiguration.class,
      RedisAutoConfiguration.class,
      RedisReactiveAutoConfiguration.class,
      RedisRepositoriesAutoConfiguration.class
    })
@RestController
public class ReactiveApplication {
  private final AtomicLong runs = new AtomicLong();

  public static void main(String[] arguments) {
    new SpringApplicationBuilder(ReactiveApplication.class)
        .web(WebApplicationType.REACTIVE)
        .run(arguments);
  }

  @PostMapping("/{way}/orders")
  ResponseEntity<Map<String, Object>> echo(@RequestBody Map<String, Object> order) {
    runs.incrementAndGet();
    return ResponseEntity.status(201).body(order);
  }

  @GetMapping("/runs")
  long runs() {
    return runs.get();
  }

  /** Boot would choose Tomcat, which is on the class path too. */
  @Bean
  NettyReactiveWebServerFactory netty() {
    return new NettyReactiveWebServerFactory();
  }

  @Bean
  WebFilter floor(Environment environment) {
    var floor = new ReactiveFloor(environment.getRequiredProperty("semel.store"));
    return (exchange, chain) ->
        exchange.getRequest().getPath().value().startsWith("/webflux-floor/")
            ? floor.filter(exchange, chain)
            : chain.filter(exchange);
  }

  /** It does as little as it can, since its time would hide the gateway's. */
  @Bean(destroyMethod = "disposeNow")
  DisposableServer upstream(Environment environment) {
    return HttpServer.create()
        .host("127.0.0.1")
        .port(environment.getRequiredProperty("upstream", Integer.class))
        .handle(
            (request, response) -> {
              runs.incrementAndGet();
              return response
                  .status(201)
                  .header("Content-Type", "application/json")
                  .send(request.receive().aggregate().retain());
            })
        .bindNow();
  }
}
