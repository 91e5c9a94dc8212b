package dev.semel.kafka;

import static java.util.Objects.requireNonNull;

import dev.semel.Decision;
import dev.semel.Listener;
import dev.semel.Outcome;
import dev.semel.rig.Database;
import dev.semel.spring.NotRunException;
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
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A node that credits messages, with Spring Kafka's default error handler and no code for Semel's
 * outcomes. Each listener is named after its topic, and a test starts those that it needs.
 */
final class Consumer implements AutoCloseable {
  static final String[] TOPICS = {
    "held",
    "atomic",
    "outage",
    "batch",
    "joined",
    "valued",
    "outer",
    "unwritten",
    "unwritten-batch",
    "mono",
    "monos",
    "direct",
    "reused",
    "priced",
    "closing",
    "broken",
    "single",
    "keyless",
    "misused",
    "misspelt"
  };

  private final ConfigurableApplicationContext context;

  @EnableAutoConfiguration
  @Import({Listeners.class, Wallets.class, Payouts.class, Probe.class})
  static class Beans {}

  /** What a test sees of the node, and does to it. */
  static class Probe implements Listener {
    final List<String> decisions = new CopyOnWriteArrayList<>();

    /** Each runs once, after the write for that message and before its commit. */
    final Map<String, Runnable> afterWrite = new ConcurrentHashMap<>();

    /** What calls have thrown, in the listeners that note it. */
    final List<Outcome<?>> givenUp = new CopyOnWriteArrayList<>();

    /** What calls have returned, in the listeners that note it. */
    final List<String> receipts = new CopyOnWriteArrayList<>();

    /** Runs on the thread that has asked. */
    volatile Runnable afterDecision = () -> {};

    @Override
    public void decided(Decision decision, String route, String reference) {
      decisions.add(route + " " + decision);
      afterDecision.run();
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

    @RunOnce(name = "later", key = "#id")
    public Mono<Void> creditLater(String id) {
      return Mono.fromRunnable(() -> write(id));
    }

    @RunOnce(name = "reused", key = "#key", payload = "#id")
    public void creditUnder(String key, String id) {
      write(id);
    }

    @RunOnce(name = "single", key = "#key", payload = "#id")
    public void creditOneUnder(String key, String id) {
      write(id);
    }

    @RunOnce(name = "keyless", key = "#key")
    public void creditIfKeyed(String key, String id) {
      write(id);
    }

    @RunOnce(name = "misused", key = "#id", transactional = true)
    @Transactional(isolation = Isolation.SERIALIZABLE)
    public void creditStrictly(String id) {
      write(id);
    }

    @RunOnce(name = "misspelt", key = "#id.lenght")
    public void creditByNoKey(String id) {
      write(id);
    }

    /** The receipt of a long id is too large to be stored. */
    @RunOnce(name = "priced", key = "#key", payload = "#id", maxResponse = "1KB")
    public String creditWithReceiptUnder(String key, String id) {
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
    @Autowired JdbcTemplate jdbc;
    @Autowired Probe probe;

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

    @KafkaListener(id = "unwritten", topics = "unwritten")
    public void unwritten(String id) {
      wallets.creditAtomically(id);
    }

    @KafkaListener(id = "unwritten-batch", topics = "unwritten-batch", batch = "true")
    @Transactional
    public void unwrittenBatch(List<String> ids) {
      ids.forEach(wallets::creditAtomically);
    }

    @KafkaListener(id = "mono", topics = "mono")
    public Mono<Void> mono(String id) {
      return wallets.creditLater(id);
    }

    @KafkaListener(id = "direct", topics = "direct")
    @RunOnce(name = "direct", key = "#id")
    public Mono<Void> direct(String id) {
      return Mono.fromRunnable(() -> jdbc.update("insert into credit values (?)", id));
    }

    /** Only the first call is made on the listener's own thread. */
    @KafkaListener(id = "monos", topics = "monos", batch = "true")
    public void monos(List<String> ids) {
      Flux.fromIterable(ids).concatMap(wallets::creditLater).blockLast();
    }

    /** A message is a key, a space and an id. */
    @KafkaListener(id = "reused", topics = "reused", batch = "true")
    public void reused(List<String> messages) {
      messages.forEach(each -> wallets.creditUnder(keyOf(each), idOf(each)));
    }

    @KafkaListener(id = "single", topics = "single")
    public void single(String message) {
      wallets.creditOneUnder(keyOf(message), idOf(message));
    }

    @KafkaListener(id = "keyless", topics = "keyless", batch = "true")
    public void keyless(List<String> messages) {
      messages.forEach(each -> wallets.creditIfKeyed(keyOf(each), idOf(each)));
    }

    @KafkaListener(id = "misused", topics = "misused")
    public void misused(String id) {
      wallets.creditStrictly(id);
    }

    @KafkaListener(id = "misspelt", topics = "misspelt", batch = "true")
    public void misspelt(List<String> ids) {
      ids.forEach(wallets::creditByNoKey);
    }

    @KafkaListener(id = "priced", topics = "priced", batch = "true")
    public void priced(List<String> messages) {
      messages.forEach(
          each -> probe.receipts.add(wallets.creditWithReceiptUnder(keyOf(each), idOf(each))));
    }

    @KafkaListener(id = "closing", topics = "closing")
    public void closing(String id) {
      noting(() -> wallets.credit(id));
    }

    /** Its first delivery loses the connection of its transaction before it calls. */
    @KafkaListener(id = "broken", topics = "broken")
    @Transactional
    public void broken(String id) {
      if (probe.givenUp.isEmpty()) {
        jdbc.execute(
            (ConnectionCallback<Boolean>)
                connection -> {
                  connection.abort(Runnable::run);
                  return true;
                });
      }
      noting(() -> wallets.creditAtomically(id));
    }

    private void noting(Runnable call) {
      try {
        call.run();
      } catch (NotRunException e) {
        probe.givenUp.add(e.outcome());
        throw e;
      }
    }

    private static String keyOf(String message) {
      return message.substring(0, message.indexOf(' '));
    }

    private static String idOf(String message) {
      return message.substring(message.indexOf(' ') + 1);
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
