package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Attempt;
import dev.semel.rig.Child;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Locked;
import dev.semel.spring.RunOnce;
import java.io.File;
import java.time.Instant;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Starts the starter in a JVM that has none of the libraries that it can do without. */
class BareClassPathTest {
  private static final String OPTIONAL =
      "(?i).*(reactor|reactive-streams|spring-tx|jdbc|jpa|hibernate|spring-orm|spring-data|redis|lettuce|postgres|mysql|mariadb|hikari|concurrency|failsafe|security|actuator|health|micrometer-(core|metrics|jakarta)|tracing|brave|prometheus|springdoc|cloud|hateoas|webflux|narayana|validation|spring-boot-(sql|transaction|persistence)).*";

  private static final String WEB = ".*(servlet|tomcat|spring-web|spring-boot-(http|web)).*";

  @EnableAutoConfiguration
  static class Consumer {
    int runs;

    @RunOnce(name = "handle", key = "#id")
    public Instant handle(String id) {
      return Instant.ofEpochSecond(++runs);
    }

    public static void main(String[] arguments) {
      try (ConfigurableApplicationContext context =
          SpringApplication.run(Consumer.class, arguments)) {
        Consumer consumer = context.getBean(Consumer.class);
        System.out.println("equal: " + consumer.handle("a").equals(consumer.handle("a")));
      }
    }
  }

  static class Locker {
    @Locked(key = "'a'")
    public void work() {}
  }

  @Test
  void runsWithNothingButBoot() {
    assertThat(output()).contains("equal: true");
  }

  @Test
  void withNoStoreNamedStartUpStopsAndOffersMemory() {
    assertThat(output("--" + App.NO_STORE_NAMED))
        .contains("APPLICATION FAILED TO START", "semel-redis-store", "semel.store=memory");
  }

  @Test
  void lockWithNoModuleIsNeverIgnored() {
    assertThat(output("--spring.main.sources=" + Locker.class.getName()))
        .contains("APPLICATION FAILED TO START", "semel-concurrency");
  }

  @RestController
  static class Web {
    @Idempotent
    @PostMapping("/pay")
    String pay(Attempt attempt) {
      throw new ResponseStatusException(HttpStatus.PAYMENT_REQUIRED);
    }
  }

  @Test
  void guardsRequestsWithNothingButBootAndMvc() {
    int port = Io.freePort();
    try (Child child = start(OPTIONAL, Server.class, "--server.port=" + port).awaitPort(port)) {
      Http request = Http.post(port, "/pay").newKey();

      assertThat(App.outcomes(request, request)).containsExactly("402", "402 replay");
    }
  }

  @EnableAutoConfiguration
  @Import(Web.class)
  static class Server {
    public static void main(String[] arguments) {
      SpringApplication.run(Server.class, arguments);
    }
  }

  private static String output(String... arguments) {
    try (Child child = start(OPTIONAL + "|" + WEB, Consumer.class, arguments)) {
      child.exitCode();
      return child.output();
    }
  }

  private static Child start(String without, Class<?> main, String... arguments) {
    String path =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(
                entry ->
                    !entry.replace("/target/classes", "").replaceAll(".*/", "").matches(without))
            .collect(Collectors.joining(File.pathSeparator));
    return Child.java(
        Stream.concat(Stream.of("-cp", path, main.getName()), Stream.of(arguments))
            .toArray(String[]::new));
  }
}
