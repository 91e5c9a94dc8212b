package dev.semel.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;

/**
 * Ends the process at an {@link OutOfMemoryError}, so that its supervisor starts another. Netty and
 * Reactor catch the error and go on half dead. A jar cannot set the JVM's flag for this, and that
 * flag does not cover direct memory. So this looks wherever such an error comes by.
 */
final class OutOfMemory {
  /** The status that the JVM's own flag gives. */
  private static final int STATUS = 3;

  private static final int DEEPEST_CAUSE = 10;
  private static final byte[] LAST_WORDS =
      "The gateway exits, as it is out of memory. Give it a larger -Xmx.\n".getBytes(UTF_8);

  private OutOfMemory() {}

  /** Called once Spring has set logging up, which drops earlier filters. */
  static void watch() {
    // Loads the class that halts, which takes memory too.
    Runtime.getRuntime().removeShutdownHook(new Thread(() -> {}));
    exitOn(new Error());
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          exitOn(failure);
          LoggerFactory.getLogger(Main.class).error("The thread {} has died", thread, failure);
        });
    ((LoggerContext) LoggerFactory.getILoggerFactory()).addTurboFilter(new InLogs());
  }

  /** Allocates nothing. */
  static void exitOn(@Nullable Throwable failure) {
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++) {
      if (cause instanceof OutOfMemoryError) {
        try {
          System.err.write(LAST_WORDS, 0, LAST_WORDS.length);
        } finally {
          Runtime.getRuntime().halt(STATUS);
        }
      }
      cause = cause.getCause();
    }
  }

  /** Sees the errors of one connection. */
  static final class Watch extends ChannelInboundHandlerAdapter {
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
      exitOn(failure);
      context.fireExceptionCaught(failure);
    }
  }

  /** Sees what is logged, before the line is built. */
  private static final class InLogs extends TurboFilter {
    @Override
    public FilterReply decide(
        @Nullable Marker marker,
        Logger logger,
        Level level,
        @Nullable String format,
        Object @Nullable [] values,
        @Nullable Throwable failure) {
      exitOn(failure);
      if (values != null && values.length > 0 && values[values.length - 1] instanceof Error last) {
        exitOn(last);
      }
      return FilterReply.NEUTRAL;
    }
  }
}
