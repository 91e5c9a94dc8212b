package dev.semel.internal.run;

import dev.semel.Steps;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the layers above the engine plug into it after it is made. */
public final class Extensions {
  public volatile Tracing tracing = Tracing.FROM_MDC;
  public volatile @Nullable CallInterceptor interceptor;
  public volatile Function<Journal, Steps> steps =
      journal -> {
        throw new IllegalStateException("This engine was given no way to write a step's result");
      };
}
