package dev.semel.spring.internal.webflux;

import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.util.ClassUtils;
import reactor.core.scheduler.Schedulers;
import reactor.netty.Connection;

/** Finds the thread on which a request goes on after it has waited for the store. */
final class EventLoops implements AutoCloseable {
  private static final boolean HAS_NETTY =
      ClassUtils.isPresent("reactor.netty.Connection", EventLoops.class.getClassLoader());

  /** For servers that have no event loops. It starts its threads on first use. */
  private final ScheduledThreadPoolExecutor own;

  EventLoops() {
    var threads = new CustomizableThreadFactory("semel-webflux-");
    threads.setDaemon(true);
    own = new ScheduledThreadPoolExecutor(Schedulers.DEFAULT_POOL_SIZE, threads);
    own.setRemoveOnCancelPolicy(true);
  }

  ScheduledExecutorService of(ServerHttpRequest request) {
    return HAS_NETTY ? Netty.loopOf(request, own) : own;
  }

  @Override
  public void close() {
    own.shutdown();
  }

  /** Apart, so that it is loaded only if Reactor Netty is there. */
  private static final class Netty {
    static ScheduledExecutorService loopOf(
        ServerHttpRequest request, ScheduledExecutorService other) {
      try {
        Object own = ServerHttpRequestDecorator.getNativeRequest(request);
        return own instanceof Connection connection ? connection.channel().eventLoop() : other;
      } catch (IllegalStateException | IllegalArgumentException isMock) {
        return other;
      }
    }

    private Netty() {}
  }
}
