package dev.semel.spring.internal.gateway;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import java.io.IOException;
import reactor.netty.Connection;

/**
 * Lets the upstream's answer be read after a write to it has failed. A server may refuse a request
 * before it has read the body, and close. Reactor Netty would then report the write, and drop the
 * answer that has arrived. If there is no answer, the read fails in its turn.
 */
public final class EarlyAnswer extends ChannelOutboundHandlerAdapter {
  /** Netty would close the connection at the failed write. */
  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    context.channel().config().setAutoClose(false);
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    context.channel().config().setAutoClose(true);
  }

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    var unused =
        context
            .write(message)
            .addListener(
                write -> {
                  if (write.isSuccess()) {
                    promise.trySuccess();
                  } else if (write.cause() instanceof IOException) {
                    Connection.from(context.channel()).markPersistent(false);
                    context.read();
                    promise.trySuccess();
                  } else {
                    promise.tryFailure(write.cause());
                  }
                });
  }
}
