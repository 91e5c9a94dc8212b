package dev.semel.it;

import dev.semel.ResumableOperation;
import dev.semel.Semel;
import dev.semel.SemelBuilder;
import dev.semel.rig.Child;
import dev.semel.rig.Wait;
import dev.semel.store.Store;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * A node in a JVM of its own with a 256MB heap, which resumes the runs that {@link #leaveDue} has
 * left. A run's argument is its name, and may go on with padding after a space.
 */
final class ResumingNode {
  static final String KILLER = "killer";

  /** Runs whose names begin so last until the killer has struck, if that runs beside them. */
  static final String SLOW = "slow";

  private ResumingNode() {}

  /** Settings are {@code name=value}. */
  static Child start(String url, String... settings) {
    return Child.main(
        ResumingNode.class,
        Stream.concat(Stream.of(url), Stream.of(settings)).toArray(String[]::new));
  }

  /** The names of the runs whose step the node has taken. */
  static List<String> finishedBy(Child node) {
    return node.output()
        .lines()
        .filter(line -> line.startsWith("paid "))
        .map(line -> line.substring(5))
        .toList();
  }

  /** A name with padding that does not compress well. */
  static String padded(String name, int bytes) {
    var noise = new byte[bytes * 3 / 4];
    new Random(name.hashCode()).nextBytes(noise);
    return name + " " + Base64.getEncoder().encodeToString(noise);
  }

  /** Begins runs that throw, on a node that resumes none. */
  static void leaveDue(Store store, int runs, IntFunction<String> argument) {
    try (Semel node =
        Semel.builder()
            .store(store)
            .set("sweep-interval", "1h")
            .set("resume-pause", "1ms")
            .set("store-timeout", "30s")
            .build()) {
      ResumableOperation<String, String> pay =
          node.resumable(
              "pay",
              String.class,
              String.class,
              (given, attempt) -> {
                throw new UnsupportedOperationException("not here");
              });
      Wait.forAll(
          runs,
          8,
          i -> {
            String given = argument.apply(i);
            try {
              throw new AssertionError(pay.run(nameIn(given), given));
            } catch (UnsupportedOperationException expected) {
              return true;
            }
          });
    }
  }

  static ResumableOperation<String, String> pay(Semel node, Consumer<String> onStep) {
    return node.resumable(
        "pay",
        String.class,
        String.class,
        (given, attempt) -> {
          String name = nameIn(given);
          if (name.startsWith(SLOW)) {
            Thread.sleep(300);
          } else if (name.equals(KILLER)) {
            Thread.sleep(100);
            Runtime.getRuntime().halt(1);
          }
          attempt.steps().atMostOnce("charge", key -> onStep.accept(name));
          return name;
        });
  }

  public static void main(String[] arguments) throws InterruptedException {
    SemelBuilder builder = Semel.builder().store(arguments[0]);
    Stream.of(arguments)
        .skip(1)
        .map(setting -> setting.split("=", 2))
        .forEach(pair -> builder.set(pair[0], pair[1]));
    var pay = pay(builder.build(), name -> System.out.println("paid " + name));
    System.out.println("listed " + pay.records().unsettled(null, 1000).records().size());
    new CountDownLatch(1).await();
  }

  private static String nameIn(String argument) {
    return argument.split(" ", 2)[0];
  }
}
