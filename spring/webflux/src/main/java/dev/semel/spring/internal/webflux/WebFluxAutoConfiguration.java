package dev.semel.spring.internal.webflux;

import dev.semel.spring.internal.web.StandIns;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.web.reactive.DispatcherHandler;

/** What controllers need whether or not the guard is on, and so in test slices too. */
@AutoConfiguration
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@ConditionalOnClass(DispatcherHandler.class)
public class WebFluxAutoConfiguration {
  @Bean
  AttemptParameter semelAttemptParameter(ObjectProvider<StandIns> standIns) {
    return new AttemptParameter(standIns);
  }
}
