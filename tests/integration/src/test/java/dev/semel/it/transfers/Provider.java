package dev.semel.it.transfers;

import dev.semel.rig.Wait;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The systems that a transfer calls, which outlive the nodes. Charges and refunds honour a key, and
 * mail does not. It also hears where each node has got to, and can hold it there.
 */
final class Provider implements AutoCloseable {
  /** A node at a point of a transfer. */
  record Place(String node, String transfer, String point) {}

  /** How many charges each transfer has made. */
  final Map<String, Integer> charges = new ConcurrentHashMap<>();

  final Map<String, Integer> refunds = new ConcurrentHashMap<>();
  final Map<String, Integer> mails = new ConcurrentHashMap<>();
  final List<Place> visited = new CopyOnWriteArrayList<>();

  private final Map<String, String> answersByKey = new HashMap<>();
  private final Map<String, String> onlySender = new HashMap<>();
  private final Map<String, AtomicInteger> calls = new ConcurrentHashMap<>();
  private final Map<Place, CountDownLatch> holds = new ConcurrentHashMap<>();
  private final Endpoint endpoint = new Endpoint(0, this::answer);

  int port() {
    return endpoint.port();
  }

  int callsBy(String node) {
    return calls.computeIfAbsent(node, any -> new AtomicInteger()).get();
  }

  void hold(Place place) {
    holds.put(place, new CountDownLatch(1));
  }

  void letGo(Place place) {
    holds.get(place).countDown();
  }

  @Override
  public void close() {
    holds.values().forEach(CountDownLatch::countDown);
    endpoint.close();
  }

  /** The path is the call, the node, the transfer, and a key or a point. */
  private Endpoint.Reply answer(List<String> path) {
    String node = path.get(1);
    String transfer = path.get(2);
    calls.computeIfAbsent(node, any -> new AtomicInteger()).incrementAndGet();
    return new Endpoint.Reply(
        200,
        switch (path.get(0)) {
          case "charge" -> charge(transfer, path.get(3));
          case "refund" -> refund(transfer, path.get(3));
          case "mail" -> mail(node, transfer);
          case "recall" -> recall(node, transfer);
          default -> visit(new Place(node, transfer, path.get(3)));
        });
  }

  private synchronized String charge(String transfer, String key) {
    return answersByKey.computeIfAbsent(
        key, any -> "charge-" + charges.merge(transfer, 1, Integer::sum));
  }

  private synchronized String refund(String transfer, String key) {
    return answersByKey.computeIfAbsent(
        key, any -> "refund-" + refunds.merge(transfer, 1, Integer::sum));
  }

  private synchronized String mail(String node, String transfer) {
    if (!onlySender.getOrDefault(transfer, node).equals(node)) {
      return "false";
    }
    mails.merge(transfer, 1, Integer::sum);
    return "true";
  }

  /**
   * Says whether the mail has gone out. If not, no other node's call that is under way can land.
   */
  private synchronized String recall(String node, String transfer) {
    onlySender.put(transfer, node);
    return Boolean.toString(mails.containsKey(transfer));
  }

  private String visit(Place place) {
    visited.add(place);
    Wait.on(holds.getOrDefault(place, new CountDownLatch(0)));
    return "on";
  }
}
