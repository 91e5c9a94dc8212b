package dev.semel.kafka;

import static java.util.Objects.requireNonNull;

import dev.semel.Decision;
import dev.semel.Listener;
import dev.semel.rig.Database;
import dev.semel.spring.RunOnce;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.transaction.annotation.Transactional;

/**
 * A node that credits messages, with Spring Kafka's default error handler and no code for Semel's
 * outcomes. Each listener is named after its topic, and a test starts those that it needs.
 */
final class Consumer implements AutoCloseable {
  static final String[] TOPICS = {"held", "atomic", "outage", "batch", "joined", "valued", "outer"};

  private final ConfigurableApplicationContext context;

  @EnableAutoConfiguration
  @Import({Listeners.class, Wallets.class, Payouts.class, Probe.class})
  static class Beans {}

  /** What a test sees of the node, and does to it. */
  static class Probe implements Listener {
    final List<String> decisions = new CopyOnWriteArrayList<>();

    /** Each runs once, after the write for that message and before its commit. */
    final Map<String, Runnable> afterWrite = new ConcurrentHashMap<>();

    @Override
    public void decided(Decision decision, String route, String reference) {
      decisions.add(route + " " + decision);
    }

    long count(String operation, Decision wanted) {
      return decisions.stream().filter((operation + " " + wanted)::equals).count();
    }
  }

  static class Wallets {
    @Autowired JdbcTemplate jdbc;
    @Autowired Probe probe;

    @RunOnce(name = "credit", key = "#id")
    @Transactional
    public void credit(String id) {
      write(id);
    }

    @RunOnce(name = "atomic", key = "#id", transactional = true)
    @Transactional
    public String creditAtomically(String id) {
      return write(id);
    }

    @RunOnce(name = "valued", key = "#id")
    @Transactional
    public String creditWithReceipt(String id) {
      return write(id);
    }

    private String write(String id) {
      jdbc.update("insert into credit values (?)", id);
      Runnable hook = probe.afterWrite.remove(id);
      if (hook != null) {
        hook.run();
      }
      return "receipt " + id;
    }
  }

  static class Payouts {
    @Autowired Wallets wallets;

    @RunOnce(name = "payout", key = "#id")
    public void payOut(String id) {
      wallets.credit(id);
      wallets.credit(id + "-paid");
    }
  }

  static class Listeners {
    @Autowired Wallets wallets;
    @Autowired Payouts payouts;

    @KafkaListener(id = "held", topics = "held")
    public void held(String id) {
      wallets.credit(id);
    }

    @KafkaListener(id = "atomic", topics = "atomic")
    public void atomic(String id) {
      wallets.creditAtomically(id);
    }

    @KafkaListener(id = "outage", topics = "outage")
    public void outage(String id) {
      wallets.credit(id);
    }

    @KafkaListener(id = "batch", topics = "batch", batch = "true")
    @Transactional
    public void batch(List<String> ids) {
      ids.forEach(wallets::credit);
    }

    @KafkaListener(id = "joined", topics = "joined", batch = "true")
    @Transactional
    public void joined(List<String> ids) {
      ids.forEach(wallets::creditAtomically);
    }

    @KafkaListener(id = "valued", topics = "valued", batch = "true")
    @Transactional
    public void valued(List<String> ids) {
      ids.forEach(id -> requireNonNull(wallets.creditWithReceipt(id)));
    }

    @KafkaListener(id = "outer", topics = "outer", batch = "true")
    public void outer(List<String> ids) {
      ids.forEach(payouts::payOut);
    }
  }

  Consumer(String brokers, Database database, String... properties) {
    context =
        new SpringApplicationBuilder(Beans.class)
            .registerShutdownHook(false)
            .run(
                Stream.concat(
                        Stream.of(
                            "spring.main.banner-mode=off",
                            "spring.datasource.url=" + database.url(),
                            "spring.kafka.bootstrap-servers=" + brokers,
                            "spring.kafka.consumer.auto-offset-reset=earliest",
                            "spring.kafka.consumer.fetch-max-wait=20ms",
                            "spring.kafka.listener.auto-startup=false",
                            "semel.store=datasource"),
                        Stream.of(properties))
                    .map(property -> "--" + property)
                    .toArray(String[]::new));
  }

  <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  MessageListenerContainer listener(String topic) {
    return bean(KafkaListenerEndpointRegistry.class).getListenerContainer(topic);
  }

  @Override
  public void close() {
    context.close();
  }
}
