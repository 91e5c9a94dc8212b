package dev.semel.internal.run;

import org.jspecify.annotations.Nullable;

/** What the layers above the engine plug into it after it is made. */
public final class Extensions {
  public volatile Tracing tracing = Tracing.FROM_MDC;
  public volatile @Nullable CallInterceptor interceptor;
  public volatile NamespaceOwner namespaceOwner = NamespaceOwner.NOBODY;
  public volatile StepLog.@Nullable Maker stepLogs;
}
