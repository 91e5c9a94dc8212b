package dev.semel.resttests;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts a test application's runs under each request's {@code X-Id}, and holds them at gates. */
public final class Ledger {
  private static final Map<String, AtomicInteger> COUNTS = new ConcurrentHashMap<>();
  private static final Map<String, CompletableFuture<Boolean>> GATES = new ConcurrentHashMap<>();

  private Ledger() {}

  public static int count(String id) {
    return COUNTS.computeIfAbsent(id, unused -> new AtomicInteger()).incrementAndGet();
  }

  /** Only an id that starts with "held" has a gate that is shut. */
  public static CompletableFuture<Boolean> gate(String id) {
    return id.startsWith("held")
        ? GATES.computeIfAbsent(id, unused -> new CompletableFuture<>())
        : CompletableFuture.completedFuture(true);
  }

  static int countOf(String id) {
    return COUNTS.getOrDefault(id, new AtomicInteger()).get();
  }
}
