package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Child;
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

/** Starts the starter in a JVM that has none of the libraries that it can do without. */
class BareClassPathTest {
  private static final String OPTIONAL =
      "(?i).*(servlet|tomcat|spring-web|spring-tx|jdbc|jpa|hibernate|spring-orm|spring-data|redis|lettuce|postgres|hikari|concurrency|failsafe|security|actuator|health|micrometer-(core|metrics|jakarta)|springdoc|validation|spring-boot-(http|web|sql|transaction|persistence)).*";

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
  void redisPropertiesWithNoRedisStoreNeedMemoryByName() {
    assertThat(output("--spring.data.redis.host=127.0.0.1"))
        .contains("APPLICATION FAILED TO START", "semel-redis-store", "semel.store=memory");
  }

  @Test
  void lockWithNoModuleIsNeverIgnored() {
    assertThat(output("--spring.main.sources=" + Locker.class.getName()))
        .contains("APPLICATION FAILED TO START", "semel-concurrency");
  }

  private static String output(String... arguments) {
    String path =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(
                entry ->
                    !entry.replace("/target/classes", "").replaceAll(".*/", "").matches(OPTIONAL))
            .collect(Collectors.joining(File.pathSeparator));
    try (Child child =
        Child.java(
            Stream.concat(Stream.of("-cp", path, Consumer.class.getName()), Stream.of(arguments))
                .toArray(String[]::new))) {
      child.exitCode();
      return child.output();
    }
  }
}
