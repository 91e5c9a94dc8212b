package dev.semel.internal.run;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the layers above the engine plug into it after it is made. */
public final class Extensions {
  public volatile Tracing tracing = Tracing.FROM_MDC;
  public volatile @Nullable CallInterceptor interceptor;

  /**
   * By the name of each operation that this node has, what throws for JSON that is no result of it.
   */
  public final Map<String, Consumer<byte[]>> resultChecks = new ConcurrentHashMap<>();

  public volatile NamespaceOwner namespaceOwner = NamespaceOwner.NOBODY;
  public volatile StepLog.@Nullable Maker stepLogs;
}
