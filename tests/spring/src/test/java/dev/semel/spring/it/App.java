package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** A running Boot application. */
final class App implements AutoCloseable {
  /** Takes {@code semel.store=memory} out of the tests' {@code application.properties}. */
  static final String NO_STORE_NAMED = "spring.profiles.active=unnamed-store";

  @EnableAutoConfiguration
  static class Base {
    @Bean
    Runs runs() {
      return new Runs();
    }
  }

  /** Counts the runs of handlers. */
  static final class Runs {
    final AtomicInteger count = new AtomicInteger();

    String next() {
      return "run " + count.incrementAndGet();
    }
  }

  final ConfigurableApplicationContext context;

  App(Class<?> beans, String... properties) {
    this(List.of(beans), properties);
  }

  App(List<Class<?>> beans, String... properties) {
    context =
        new SpringApplicationBuilder(Base.class)
            .sources(beans.toArray(Class<?>[]::new))
            .registerShutdownHook(false)
            .run(Stream.of(properties).map(property -> "--" + property).toArray(String[]::new));
  }

  /** One with no web server, whose only beans are these. */
  static App plain(List<Class<?>> beans, String... properties) {
    return new App(
        beans,
        Stream.concat(Stream.of("spring.main.web-application-type=none"), Stream.of(properties))
            .toArray(String[]::new));
  }

  /** The same with no store named, so that it uses the Redis that it has. */
  static App onItsRedis(List<Class<?>> beans, String... properties) {
    return plain(
        beans,
        Stream.concat(Stream.of(NO_STORE_NAMED), Stream.of(properties)).toArray(String[]::new));
  }

  int port() {
    return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
  }

  Http post(String path) {
    return Http.post(port(), path).newKey();
  }

  <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  int runs() {
    return bean(Runs.class).count.get();
  }

  /**
   * Sends a request twice, checks that it ran once and was replayed, and returns the first answer.
   */
  Answer twice(Http request) {
    int before = runs();
    Answer first = request.send();
    Answer again = request.send();
    assertThat(again.outcome()).as("after %s", first).isEqualTo(first.status() + " replay");
    assertThat(again.header("Content-Type")).isEqualTo(first.header("Content-Type"));
    assertThat(again.text().replaceAll("\"timestamp\":\"[^\"]*\"", ""))
        .isEqualTo(first.text().replaceAll("\"timestamp\":\"[^\"]*\"", ""));
    assertThat(runs()).isEqualTo(before + 1);
    return first;
  }

  static List<String> outcomes(Http... requests) {
    return Stream.of(requests).map(request -> request.send().outcome()).toList();
  }

  @Override
  public void close() {
    context.close();
  }
}
