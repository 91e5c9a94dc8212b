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

  /** An order's id, what it costs, and whether its goods will turn out to be sold out. */
  record Order(String id, long amount, String currency, boolean soldOut) {}

  /** Refuses an order for good, which has its undos run. */
  static final class SoldOut extends RuntimeException {}

  /** Ends the run of node A. */
  static final class Crash extends RuntimeException {}

  private final Map<String, List<Event>> events = new ConcurrentHashMap<>();
  private final Map<String, String> ordersByReference = new ConcurrentHashMap<>();
  private final Map<String, CountDownLatch> resumed = new ConcurrentHashMap<>();
  private final PaymentsServlet bank;
  private final Store store;
  private final String namespace;
  private final Node nodeB;
  private @Nullable Node nodeA;

  Checkout(Store store, String namespace, PaymentsServlet bank) {
    this.bank = bank;
    this.store = store;
    this.namespace = namespace;
    // An order that was cut off by the last stop of the server must not wait for the next order.
    nodeB = new Node("B", "250ms");
  }

  /** Places the order with Semel, and returns its payment's id. */
  Outcome<String> place(String key, Order order, boolean crash) {
    return (crash ? nodeA() : nodeB).operation.run(key, order);
  }

  /** The same code with nothing recorded: each call does every step, under new keys. */
  String placeUnguarded(Order order, boolean crash) {
    String node = crash ? "A" : "B";
    add(order.id(), new Event(node, "ledger", "ran"));
    String payment = transfer(order, order.amount(), UUID.randomUUID().toString());
    add(order.id(), new Event(node, "charge", "ran"));
    if (crash) {
      stopDead(order, new CountDownLatch(1), 3);
    }
    requireStock(order, node);
    add(order.id(), new Event(node, "settle", "ran"));
    add(order.id(), new Event(node, "announce", "ran"));
    return payment;
  }

  List<Event> eventsOf(String order) {
    return events.getOrDefault(order, List.of());
  }

  @Override
  public synchronized void close() {
    resumed.values().forEach(CountDownLatch::countDown);
    nodeB.semel.close();
    if (nodeA != null) {
      nodeA.semel.close();
    }
  }

  /** It starts when it is needed, so that it takes up no order from before a restart. */
  private synchronized Node nodeA() {
    if (nodeA == null) {
      nodeA = new Node("A", "1h");
    }
    return nodeA;
  }

  private void requireStock(Order order, String node) {
    if (order.soldOut()) {
      add(order.id(), new Event(node, "stock", "sold out"));
      throw new SoldOut();
    }
  }

  /** The bank honours the key: it is the payment's id. A refund is a negative amount. */
  private String transfer(Order order, long amount, String key) {
    bank.add(key, Map.of("amount", amount, "currency", order.currency(), "order", order.id()));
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
    private final ResumableOperation<Order, String> operation;

    Node(String name, String sweepInterval) {
      this.name = name;
      semel =
          Semel.builder()
              .store(store)
              .listener(this)
              .set("namespace", namespace)
              .set("sweep-interval", sweepInterval)
              .build();
      operation =
          semel
              .resumable("order", Order.class, String.class, this::work)
              .with("fail-on", SoldOut.class.getName())
              .with("lease", "1s")
              .with("max-run", name.equals("A") ? "1s" : "1m");
    }

    /** The demo has no ledger and no queue, so three of the steps have nothing to do. */
    private String work(Order order, Attempt attempt) {
      ordersByReference.put(attempt.reference(), order.id());
      Steps steps = attempt.steps();
      steps.idempotent("ledger", key -> {});
      String payment =
          steps.idempotent("charge", String.class, key -> transfer(order, order.amount(), key));
      steps.undo("refund", key -> transfer(order, -order.amount(), key));
      if (name.equals("A")) {
        stopDead(order, resumeOf(attempt.reference()), 20);
      }
      requireStock(order, name);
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
