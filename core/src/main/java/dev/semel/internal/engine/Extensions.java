package dev.semel.internal.engine;

import dev.semel.Steps;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the layers above the engine plug into it after it is made. */
final class Extensions {
  volatile Tracing tracing = Tracing.FROM_MDC;
  volatile @Nullable CallInterceptor interceptor;
  volatile Function<Journal, Steps> steps =
      journal -> {
        throw new IllegalStateException("This engine was given no way to write a step's result");
      };
}
