package dev.semel.gateway;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;

/** Drops responses such as 103 Early Hints, which Reactor Netty would take for the final one. */
final class InterimResponses extends ChannelInboundHandlerAdapter {
  private boolean dropping;

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HttpResponse response) {
      dropping = response.status().code() / 100 == 1 && response.status().code() != 101;
    }
    if (dropping) {
      dropping = !(message instanceof LastHttpContent);
      ReferenceCountUtil.release(message);
      context.read();
    } else {
      context.fireChannelRead(message);
    }
  }
}
