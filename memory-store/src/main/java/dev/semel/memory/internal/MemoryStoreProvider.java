package dev.semel.memory.internal;

import dev.semel.internal.settings.Values;
import dev.semel.memory.MemoryStore;
import dev.semel.store.Store;
import dev.semel.store.StoreProvider;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Opens {@code memory} and {@code memory?budget=64MB}. */
public final class MemoryStoreProvider implements StoreProvider {
  private static final Pattern WITH_BUDGET = Pattern.compile("(?i)memory\\?budget=(.*)");

  @Override
  public boolean accepts(String scheme) {
    return scheme.equals("memory");
  }

  @Override
  public Store open(String url) {
    if (url.equals("memory")) {
      return MemoryStore.create();
    }
    Matcher budget = WITH_BUDGET.matcher(url);
    if (!budget.matches()) {
      throw new IllegalArgumentException("write 'memory' or 'memory?budget=64MB'");
    }
    return MemoryStore.withBudget(Values.size("1024GB").apply(budget.group(1).strip()));
  }
}
