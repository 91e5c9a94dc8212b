package dev.semel.webflux;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.semel.rig.Io;
import io.netty.buffer.ByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.LoggerFactory;
import reactor.blockhound.BlockHound;

/**
 * Fails a test in which Semel blocks an event loop, as BlockHound sees it, and a test class after
 * which Netty finds a buffer that was never released.
 */
final class LoopWatch implements BeforeEachCallback, AfterEachCallback, AfterAllCallback {
  static final List<Throwable> blocked = new CopyOnWriteArrayList<>();
  static final List<String> leaks = new CopyOnWriteArrayList<>();

  /** Libraries block on their own, as when they first read their resources, or write a log line. */
  private static final List<String> NOT_OURS =
      List.of(
          "ch.qos.logback.",
          "kotlin.reflect.",
          "org.hibernate.validator.",
          "org.springdoc.",
          "org.springframework.web.server.session.",
          "org.springframework.security.web.server.csrf.",
          "org.springframework.http.MediaTypeFactory",
          "java.util.ServiceLoader");

  /** A lock around a hand-over to Lettuce or to the SQL workers, which is held for no I/O. */
  private static final List<String> HAND_OVERS =
      List.of(
          "io.lettuce.core.protocol.SharedLock",
          "java.util.concurrent.ThreadPoolExecutor",
          "java.util.concurrent.ScheduledThreadPoolExecutor");

  private static final AppenderBase<ILoggingEvent> LEAK_LOG =
      new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
          leaks.add(event.getFormattedMessage());
        }
      };

  static {
    BlockHound.install(
        builder ->
            builder.blockingMethodCallback(
                method -> note(new AssertionError("Blocked in " + method))));
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    listenForLeaks();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    List<Throwable> found = List.copyOf(blocked);
    blocked.clear();
    if (!found.isEmpty()) {
      throw new AssertionError(found.size() + " calls blocked an event loop", found.get(0));
    }
  }

  @Override
  public void afterAll(ExtensionContext context) {
    assertThat(collectLeaks()).isEmpty();
  }

  /** Netty notices a leak at the first allocation after the buffer has been collected. */
  static List<String> collectLeaks() {
    listenForLeaks();
    for (int round = 0; round < 2; round++) {
      var collected = new java.lang.ref.ReferenceQueue<Object>();
      var marker = new WeakReference<>(new Object(), collected);
      System.gc();
      assertThat(Io.get(() -> collected.remove(30_000)) == marker).isTrue();
      ByteBufAllocator.DEFAULT.directBuffer(1).release();
    }
    List<String> found = List.copyOf(leaks);
    leaks.clear();
    return found;
  }

  /** Boot resets the loggers whenever it starts an application. */
  static void listenForLeaks() {
    LEAK_LOG.start();
    ((ch.qos.logback.classic.Logger) LoggerFactory.getLogger(ResourceLeakDetector.class))
        .addAppender(LEAK_LOG);
  }

  private static void note(Throwable call) {
    for (StackTraceElement frame : call.getStackTrace()) {
      String type = frame.getClassName();
      if (NOT_OURS.stream().anyMatch(type::startsWith) || HAND_OVERS.contains(type)) {
        return;
      }
      if (type.startsWith("dev.semel.") && !type.equals(LoopWatch.class.getName())) {
        blocked.add(call);
        return;
      }
    }
  }
}
