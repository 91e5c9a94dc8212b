package dev.semel.bench;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.ResumableOperation;
import dev.semel.Semel;
import dev.semel.concurrency.Locks;
import dev.semel.rig.Io;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Wait;
import dev.semel.spring.RunOnce;
import io.lettuce.core.RedisClient;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisReactiveAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisRepositoriesAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Times the calls that have no HTTP request, on Redis from 16 threads, in alternating rounds. The
 * floor of each is as many plain commands as it needs writes.
 */
@EnableAutoConfiguration(
    exclude = {
      DataSourceAutoConfiguration.class,
      RedisAutoConfiguration.class,
      RedisReactiveAutoConfiguration.class,
      RedisRepositoriesAutoConfiguration.class
    })
public class CallCosts {
  private static final int THREADS = 16;

  /** A call under a new key, and what it is compared with. */
  private record Case(String name, Consumer<String> call, Consumer<String> floor) {}

  public record Item(String sku, long cents) {}

  public record Invoice(String id, List<Item> items) {}

  /** Ends a run, and so has it undone. */
  public static final class Declined extends RuntimeException {}

  @RunOnce(name = "book", key = "#key", payload = "#invoice")
  public Invoice book(String key, Invoice invoice) {
    return invoice;
  }

  public static void main(String[] arguments) {
    try (RedisServer redis = RedisServer.start();
        RedisClient client = RedisClient.create(redis.url());
        ConfigurableApplicationContext spring =
            new SpringApplicationBuilder(CallCosts.class)
                .web(WebApplicationType.NONE)
                .run("--semel.store=" + redis.url(), "--logging.level.root=warn")) {
      List<Case> cases = new ArrayList<>(cases(spring, client.connect().sync()));
      cases.removeIf(one -> !one.name().matches(System.getProperty("only", ".*")));
      long warm = System.nanoTime() + SECONDS.toNanos(Integer.getInteger("warm", 60));
      while (System.nanoTime() < warm) {
        cases.forEach(one -> round(one, redis));
      }
      System.out.println("| Call | Calls/s | Against its floor |\n|---|--:|--:|");
      for (Case one : cases) {
        List<double[]> rounds =
            Stream.generate(() -> round(one, redis))
                .limit(Integer.getInteger("rounds", 7))
                .toList();
        System.out.printf(
            "| %s | %s | %s |%n",
            one.name(),
            Figure.of(rounds, rates -> rates[0]).withSpread("%,.0f"),
            Figure.of(rounds, rates -> rates[0] / rates[1]).withSpread("%.2f"));
      }
    }
  }

  private static List<Case> cases(
      ConfigurableApplicationContext spring, RedisCommands<String, String> redis) {
    Semel semel = spring.getBean(Semel.class);
    CallCosts bean = spring.getBean(CallCosts.class);
    Locks locks = spring.getBean(Locks.class);
    List<Case> cases = new ArrayList<>();
    var json = new ObjectMapper();
    for (int items : new int[] {1, 1500}) {
      var invoice =
          new Invoice(
              "inv_1",
              IntStream.range(0, items).mapToObj(i -> new Item("SKU-" + i, 7L * i)).toList());
      cases.add(
          new Case(
              "`@RunOnce`, " + items + " items",
              key -> bean.book(key, invoice),
              key -> writes(redis, key, 2, Io.get(() -> json.writeValueAsString(invoice)))));
    }
    for (int count : new int[] {4, 400}) {
      ResumableOperation<String, String> steps = stepsOf(semel, count);
      cases.add(
          new Case(
              count + " steps",
              key -> steps.run(key, key),
              key -> writes(redis, key, 2 + 2 * count, key)));
    }
    ResumableOperation<String, String> undone = undone(semel);
    cases.add(
        new Case("A step, undone", key -> refuse(undone, key), key -> writes(redis, key, 7, key)));
    cases.add(
        new Case(
            "A lock", key -> locks.named(key).call(() -> true), key -> writes(redis, key, 2, key)));
    return cases;
  }

  private static ResumableOperation<String, String> stepsOf(Semel semel, int count) {
    return semel.resumable(
        "steps" + count,
        String.class,
        String.class,
        (order, attempt) -> {
          for (int i = 0; i < count; i++) {
            attempt.steps().idempotent("step" + i, String.class, key -> key);
          }
          return order;
        });
  }

  private static ResumableOperation<String, String> undone(Semel semel) {
    return semel
        .<String, String>resumable(
            "undone",
            String.class,
            String.class,
            (order, attempt) -> {
              attempt.steps().idempotent("charge", String.class, key -> key);
              attempt.steps().undo("refund", key -> {});
              throw new Declined();
            })
        .failingOn(Declined.class);
  }

  private static void refuse(ResumableOperation<String, String> operation, String key) {
    try {
      throw new IllegalStateException("The run ended as " + operation.run(key, key));
    } catch (Declined expected) {
      // It has been undone.
    }
  }

  private static void writes(
      RedisCommands<String, String> redis, String key, int count, String value) {
    redis.set(key, "", SetArgs.Builder.nx().px(30_000));
    for (int i = 1; i < count; i++) {
      redis.set(key, value, SetArgs.Builder.px(86_400_000));
    }
  }

  /** The rate of the call, and then that of its floor. */
  private static double[] round(Case one, RedisServer redis) {
    redis.cli("flushall");
    return new double[] {rate(one.call()), rate(one.floor())};
  }

  private static double rate(Consumer<String> call) {
    long start = System.nanoTime();
    var made = new AtomicLong();
    String prefix = UUID.randomUUID().toString();
    Wait.forAll(
        THREADS,
        THREADS,
        thread -> {
          while (System.nanoTime() - start < MILLISECONDS.toNanos(500)) {
            call.accept(prefix + made.incrementAndGet());
          }
          return true;
        });
    return made.get() * 1e9 / (System.nanoTime() - start);
  }
}
