package dev.semel.spring.internal.webflux;

import dev.semel.spring.internal.ClassPath;
import dev.semel.spring.internal.reactive.Loop;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import reactor.netty.Connection;

/** Finds the event loop of a request. */
final class EventLoops {
  private static final boolean HAS_NETTY = ClassPath.has("reactor.netty.Connection");

  private EventLoops() {}

  static Loop of(ServerHttpRequest request) {
    return HAS_NETTY ? Netty.loopOf(request) : Loop.none();
  }

  /** Apart, so that it is loaded only if Reactor Netty is there. */
  private static final class Netty {
    static Loop loopOf(ServerHttpRequest request) {
      try {
        Object own = ServerHttpRequestDecorator.getNativeRequest(request);
        return own instanceof Connection connection
            ? Loop.of(connection.channel().eventLoop())
            : Loop.none();
      } catch (IllegalStateException | IllegalArgumentException isMock) {
        return Loop.none();
      }
    }

    private Netty() {}
  }
}
