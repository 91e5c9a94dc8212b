package dev.semel.spring.internal.operators;

import dev.semel.internal.engine.Engine;
import dev.semel.internal.micrometer.Metrics;
import dev.semel.internal.micrometer.RunTracing;
import dev.semel.internal.micrometer.Spans;
import dev.semel.internal.settings.Settings;
import dev.semel.spring.internal.RetryCounts;
import dev.semel.spring.internal.settings.SemelProperties;
import dev.semel.spring.internal.settings.WhenEnabled;
import dev.semel.store.StoreException;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;

/**
 * Boot 3 and Boot 4 have their health types in different packages, so there is a class for each.
 */
@Configuration(proxyBeanMethods = false)
@Import(WebEndpointConfiguration.class)
public class OperatorsConfiguration {
  @Bean
  @Conditional(WhenEnabled.class)
  Spans semelSpans() {
    return new Spans();
  }

  /** The registry comes last, so that making Semel's beans does not make it early. */
  @Bean
  @Lazy(false)
  @Conditional(WhenEnabled.class)
  SmartInitializingSingleton semelTracing(
      ObjectProvider<Engine> engine, Spans spans, ObjectProvider<ObservationRegistry> registries) {
    return () -> {
      spans.use(registries.getIfUnique(() -> ObservationRegistry.NOOP));
      engine.getObject().trace(new RunTracing(spans));
    };
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterBinder.class)
  static class WithMicrometer {
    static final class SpringMetrics extends Metrics implements RetryCounts {
      SpringMetrics(Duration countLife) {
        super(countLife);
      }
    }

    @Bean
    SpringMetrics semelMetrics(Environment environment) {
      return new SpringMetrics(
          Metrics.countLifeFor(SemelProperties.peek(environment, Settings.SWEEP_INTERVAL)));
    }

    @Bean
    MeterFilter semelStepSpans() {
      return Metrics.withoutStepSpans();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
  @Conditional(WhenEnabled.class)
  static class WithEndpoints {
    @Bean
    @ConditionalOnAvailableEndpoint
    RecordsEndpoint semelEndpoint(Engine engine) {
      return new RecordsEndpoint(engine);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(
      org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator
          .class)
  @Conditional(WhenEnabled.class)
  static class WithBoot3Health {
    @Bean
    @org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator(
        "semel")
    org.springframework.boot.actuate.health.HealthIndicator semelHealthIndicator(Engine engine) {
      return () ->
          trouble(engine)
              .map(
                  reason ->
                      org.springframework.boot.actuate.health.Health.down()
                          .withDetail("error", reason))
              .orElseGet(org.springframework.boot.actuate.health.Health::up)
              .build();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConditionalOnEnabledHealthIndicator.class)
  @Conditional(WhenEnabled.class)
  static class WithBoot4Health {
    @Bean
    @ConditionalOnEnabledHealthIndicator("semel")
    HealthIndicator semelHealthIndicator(Engine engine) {
      return () ->
          trouble(engine)
              .map(reason -> Health.down().withDetail("error", reason))
              .orElseGet(Health::up)
              .build();
    }
  }

  private static Optional<String> trouble(Engine engine) {
    try {
      engine.ping();
      return Optional.empty();
    } catch (StoreException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }
}
