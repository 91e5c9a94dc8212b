package dev.semel.demo;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.Attempt;
import dev.semel.Listener;
import dev.semel.Outcome;
import dev.semel.ResumableOperation;
import dev.semel.Semel;
import dev.semel.Steps;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * An order in four steps, on two nodes that share only the store and the bank.
 *
 * <p>The demo cannot kill its own process, so node A stops dead after each charge: its run does
 * nothing more, and its lease ends. To the store that is a crash. Nobody tells node B, which finds
 * the run by itself.
 */
final class Checkout implements AutoCloseable {
  /** A step that a node has reached, or the node's crash after it. */
  record Event(String node, String step, String ending) {}

  /** An order's id and what it costs. */
  record Order(String id, long amount, String currency) {}

  /** Ends the run of node A. */
  static final class Crash extends RuntimeException {}

  private final Map<String, List<Event>> events = new ConcurrentHashMap<>();
  private final Map<String, String> ordersByReference = new ConcurrentHashMap<>();
  private final Map<String, CountDownLatch> resumed = new ConcurrentHashMap<>();
  private final PaymentsServlet bank;
  private final Store store;
  private final String namespace;
  private final Map<String, Node> nodes = new ConcurrentHashMap<>();

  Checkout(Store store, String namespace, PaymentsServlet bank) {
    this.bank = bank;
    this.store = store;
    this.namespace = namespace;
  }

  /**
   * Places the order with Semel, and returns its payment's id. The nodes start with the first
   * order, so that the rest of the demo also runs on a store that cannot keep steps.
   *
   * @throws IllegalArgumentException on such a store
   */
  Outcome<String> place(String key, Order order, boolean crash) {
    var onB = nodes.computeIfAbsent("B", name -> new Node(name, "250ms")).operation();
    var onA = nodes.computeIfAbsent("A", name -> new Node(name, "1h")).operation();
    return (crash ? onA : onB).run(key, order);
  }

  /** The same code with nothing recorded: each call does every step, under new keys. */
  String placeUnguarded(Order order, boolean crash) {
    String node = crash ? "A" : "B";
    add(order.id(), new Event(node, "ledger", "ran"));
    String payment = charge(order, UUID.randomUUID().toString());
    add(order.id(), new Event(node, "charge", "ran"));
    if (crash) {
      stopDead(order, new CountDownLatch(1), 3);
    }
    add(order.id(), new Event(node, "settle", "ran"));
    add(order.id(), new Event(node, "announce", "ran"));
    return payment;
  }

  List<Event> eventsOf(String order) {
    return events.getOrDefault(order, List.of());
  }

  @Override
  public void close() {
    resumed.values().forEach(CountDownLatch::countDown);
    nodes.values().forEach(node -> node.semel.close());
  }

  /** The bank honours the key: it is the payment's id. */
  private String charge(Order order, String key) {
    bank.add(
        key, Map.of("amount", order.amount(), "currency", order.currency(), "order", order.id()));
    return key;
  }

  private void stopDead(Order order, CountDownLatch until, int seconds) {
    add(order.id(), new Event("A", "charge", "crashed"));
    try {
      var unused = until.await(seconds, SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new Crash();
  }

  private void add(String order, Event event) {
    events.computeIfAbsent(order, unused -> new CopyOnWriteArrayList<>()).add(event);
  }

  private CountDownLatch resumeOf(String reference) {
    return resumed.computeIfAbsent(reference, unused -> new CountDownLatch(1));
  }

  /** One server of the two. What the page shows of its steps is what Semel tells its listener. */
  private final class Node implements Listener {
    private final String name;
    private final Semel semel;
    private @Nullable ResumableOperation<Order, String> operation;

    Node(String name, String sweepInterval) {
      this.name = name;
      semel =
          Semel.builder()
              .store(store)
              .listener(this)
              .set("namespace", namespace)
              .set("sweep-interval", sweepInterval)
              .build();
    }

    synchronized ResumableOperation<Order, String> operation() {
      if (operation == null) {
        operation =
            semel
                .resumable("order", Order.class, String.class, this::work)
                .with("lease", "1s")
                .with("max-run", name.equals("A") ? "1s" : "1m");
      }
      return operation;
    }

    /** The demo has no ledger and no queue, so three of the steps have nothing to do. */
    private String work(Order order, Attempt attempt) {
      ordersByReference.put(attempt.reference(), order.id());
      Steps steps = attempt.steps();
      steps.idempotent("ledger", key -> {});
      String payment = steps.idempotent("charge", String.class, key -> charge(order, key));
      if (name.equals("A")) {
        stopDead(order, resumeOf(attempt.reference()), 20);
      }
      steps.idempotent("settle", key -> {});
      steps.idempotent("announce", key -> {});
      return payment;
    }

    @Override
    public void stepEnded(
        String route, String reference, String step, Steps.Ending ending, Duration took) {
      add(
          ordersByReference.getOrDefault(reference, ""),
          new Event(name, step, ending.name().toLowerCase(Locale.ROOT)));
    }

    @Override
    public void runEnded(String route, String reference) {
      if (name.equals("B")) {
        resumeOf(reference).countDown();
      }
    }
  }
}
