package dev.semel.sql.internal;

import dev.semel.store.StoredRecord;
import java.util.ArrayList;
import java.util.List;

/**
 * Claims and completions that are sent together. Each key stands once, and each list is in the
 * order of its keys, so the batches of two nodes cannot deadlock.
 */
public record Batch(List<Member<StoredRecord>> claims, List<Member<Boolean>> completions) {
  /** A larger record is written or read by itself, so that it does not hold up the others. */
  public static final int LARGEST_DATA = 16 << 10;

  List<Member<?>> members() {
    List<Member<?>> all = new ArrayList<>(completions);
    all.addAll(claims);
    return all;
  }
}
