package dev.semel.spring.internal;

import java.util.function.LongSupplier;

/** Whoever publishes the counts of each method that retries. */
public interface RetryCounts {
  void add(String method, LongSupplier tries, LongSupplier conflicts);
}
