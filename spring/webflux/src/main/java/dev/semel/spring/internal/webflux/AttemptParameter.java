package dev.semel.spring.internal.webflux;

import dev.semel.Attempt;
import dev.semel.StandInAttempt;
import dev.semel.internal.delivery.Owners;
import dev.semel.spring.internal.web.StandIns;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.MethodParameter;
import org.springframework.web.reactive.BindingContext;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.reactive.result.method.HandlerMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.ArgumentResolverConfigurer;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Lets a handler take an {@link Attempt} as a parameter, plain or in an {@code Optional}. */
final class AttemptParameter
    implements WebFluxConfigurer, HandlerMethodArgumentResolver, SmartInitializingSingleton {
  /** A random UUID would read from a device, which an event loop must not. */
  private final Owners keys = new Owners();

  private final ObjectProvider<StandIns> provider;
  private volatile @Nullable StandIns standIns;

  AttemptParameter(ObjectProvider<StandIns> provider) {
    this.provider = provider;
  }

  @Override
  public void afterSingletonsInstantiated() {
    standIns = provider.getIfAvailable();
  }

  @Override
  public void configureArgumentResolvers(ArgumentResolverConfigurer resolvers) {
    resolvers.addCustomResolver(this);
  }

  @Override
  public boolean supportsParameter(MethodParameter parameter) {
    return parameter.nestedIfOptional().getNestedParameterType() == Attempt.class;
  }

  @Override
  public Mono<Object> resolveArgument(
      MethodParameter parameter, BindingContext binding, ServerWebExchange exchange) {
    Attempt attempt = exchange.getAttribute(Attempt.class.getName());
    if (parameter.getParameterType() == Optional.class) {
      return Mono.just(Optional.ofNullable(attempt));
    }
    return Mono.just(attempt != null ? attempt : standIn(exchange));
  }

  private Attempt standIn(ServerWebExchange exchange) {
    StandIns counter = standIns;
    if (counter != null) {
      counter.count(exchange.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE));
    }
    return StandInAttempt.of(new UUID(keys.next(), keys.next()).toString());
  }
}
