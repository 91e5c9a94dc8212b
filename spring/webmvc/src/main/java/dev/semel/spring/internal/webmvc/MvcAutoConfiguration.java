package dev.semel.spring.internal.webmvc;

import static java.util.Objects.requireNonNullElse;

import dev.semel.Attempt;
import dev.semel.StandInAttempt;
import dev.semel.concurrency.IfMatch;
import dev.semel.internal.operations.Operations;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.Settings;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.servlet.ProblemWriter;
import dev.semel.spring.internal.settings.SemelProperties;
import dev.semel.spring.internal.settings.StarterSettings;
import dev.semel.spring.internal.web.StandIns;
import java.util.Optional;
import java.util.UUID;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** What controllers need whether or not the guard is on, and so in test slices too. */
@AutoConfiguration
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnClass(DispatcherServlet.class)
public class MvcAutoConfiguration {
  @Bean
  WebMvcConfigurer semelAttemptParameter(
      ObjectProvider<StandIns> standIns, ObjectProvider<Operations> operations) {
    return new Parameters<>(
        Attempt.class,
        (request, optional) ->
            optional
                ? IdempotencyFilter.attempt(request)
                : IdempotencyFilter.attempt(request)
                    .orElseGet(
                        () -> {
                          standIns.ifAvailable(
                              counter ->
                                  counter.count(
                                      request.getAttribute(
                                          HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE)));
                          String key = UUID.randomUUID().toString();
                          Operations semel = operations.getIfAvailable();
                          return semel == null ? StandInAttempt.of(key) : semel.standIn(key);
                        }));
  }

  @Bean
  HandlerExceptionResolver semelConflictResolver(
      ObjectProvider<ProblemWriter> writers, Environment environment) {
    var config = new Config();
    config.set(Settings.PROBLEM_WRITER, SemelProperties.peek(environment, Settings.PROBLEM_WRITER));
    return new ConflictResolver(
        writers.getIfAvailable(
            () ->
                requireNonNullElse(
                    config.hook(Settings.PROBLEM_WRITER, ProblemWriter.class),
                    ProblemWriter.json())));
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(IfMatch.class)
  static class WithConcurrency {
    @Bean
    WebMvcConfigurer semelIfMatchParameter(Environment environment) {
      boolean lenient = SemelProperties.peek(environment, StarterSettings.ACCEPT_REWRITTEN_TAGS);
      return new Parameters<>(
          IfMatch.class,
          (request, optional) -> {
            if (optional && request.getHeader("If-Match") == null) {
              return Optional.empty();
            }
            IfMatch condition =
                lenient
                    ? IfMatch.required(request).acceptingRewrittenTags()
                    : IfMatch.required(request);
            return optional ? Optional.of(condition) : condition;
          });
    }
  }
}
