package dev.semel.webflux;

import java.time.Duration;
import java.util.function.Function;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.cloud.client.circuitbreaker.ConfigBuilder;
import org.springframework.cloud.client.circuitbreaker.ReactiveCircuitBreaker;
import org.springframework.cloud.client.circuitbreaker.ReactiveCircuitBreakerFactory;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.factory.SpringCloudCircuitBreakerFilterFactory;
import org.springframework.web.reactive.DispatcherHandler;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The gateway's own circuit breaker filter, over circuits that stay open or closed. */
final class CircuitBreakers extends SpringCloudCircuitBreakerFilterFactory {
  CircuitBreakers(ObjectProvider<DispatcherHandler> dispatcher) {
    super(new Circuits(), dispatcher);
  }

  GatewayFilter open(String fallback) {
    return apply(new Config().setName("open").setFallbackUri("forward:" + fallback));
  }

  /** With a time limit that ends before the route's own. */
  GatewayFilter closed(String fallback) {
    return apply(new Config().setName("closed").setFallbackUri("forward:" + fallback));
  }

  @Override
  protected Mono<Void> handleErrorWithoutFallback(Throwable failure, boolean resume) {
    return Mono.error(failure);
  }

  private record Circuit(boolean open) implements ReactiveCircuitBreaker {
    @Override
    public <T> Mono<T> run(Mono<T> call, Function<Throwable, Mono<T>> fallback) {
      Mono<T> limited = call.timeout(Duration.ofMillis(600));
      return (open ? Mono.<T>error(new IllegalStateException("open")) : limited)
          .onErrorResume(fallback);
    }

    @Override
    public <T> Flux<T> run(Flux<T> call, Function<Throwable, Flux<T>> fallback) {
      throw new UnsupportedOperationException();
    }
  }

  private static final class Circuits
      extends ReactiveCircuitBreakerFactory<Object, ConfigBuilder<Object>> {
    @Override
    public ReactiveCircuitBreaker create(String name) {
      return new Circuit(name.equals("open"));
    }

    @Override
    protected ConfigBuilder<Object> configBuilder(String name) {
      return Object::new;
    }

    @Override
    public void configureDefault(Function<String, Object> configuration) {}
  }
}
