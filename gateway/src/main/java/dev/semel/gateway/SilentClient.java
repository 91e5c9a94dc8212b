package dev.semel.gateway;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.LastHttpContent;
import java.time.Duration;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Closes the connection of a client that has stopped sending its request or reading its answer.
 * Netty's own timeouts would also count the time in which the gateway waits for the upstream.
 */
final class SilentClient extends ChannelDuplexHandler {
  private static final int CHECKS_PER_TIMEOUT = 4;

  private final Duration timeout;
  private @Nullable Future<?> checks;
  private boolean uploading;
  private int unfinishedWrites;
  private int silentChecks;

  SilentClient(Duration timeout) {
    this.timeout = timeout;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    long pause = timeout.toNanos() / CHECKS_PER_TIMEOUT;
    checks =
        context.executor().scheduleWithFixedDelay(() -> check(context), pause, pause, NANOSECONDS);
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    if (checks != null) {
      checks.cancel(false);
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    uploading = message instanceof HttpObject && !(message instanceof LastHttpContent);
    silentChecks = 0;
    context.fireChannelRead(message);
  }

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    unfinishedWrites++;
    var unused =
        context
            .write(message)
            .addListener(
                write -> {
                  unfinishedWrites--;
                  silentChecks = 0;
                  if (write.isSuccess()) {
                    promise.trySuccess();
                  } else {
                    promise.tryFailure(write.cause());
                  }
                });
  }

  private void check(ChannelHandlerContext context) {
    boolean awaited =
        unfinishedWrites > 0 || (uploading && context.channel().config().isAutoRead());
    silentChecks = awaited ? silentChecks + 1 : 0;
    if (silentChecks > CHECKS_PER_TIMEOUT) {
      var unused = context.close();
    }
  }
}
