package dev.semel.gateway;

import dev.semel.spring.internal.gateway.EarlyAnswer;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.RecvByteBufAllocator;
import java.time.Duration;
import org.springframework.boot.web.embedded.netty.NettyServerCustomizer;
import org.springframework.cloud.gateway.config.HttpClientCustomizer;
import org.springframework.context.annotation.Bean;
import reactor.netty.NettyPipeline;
import reactor.netty.ReactorNetty;

/** What the gateway adds to the connections of clients, and to those to the upstream. */
final class Connections {
  private static final RecvByteBufAllocator SMALL_READS =
      new AdaptiveRecvByteBufAllocator(64, 2 << 10, 16 << 10);

  /**
   * Keeps what is held for a peer that has stopped reading to some tens of kilobytes, where Reactor
   * Netty would hold a megabyte. Its native transport also reads all that a closing peer has sent,
   * whether or not there is room. Called before Reactor Netty is loaded.
   */
  static void limitBuffers() {
    System.setProperty(ReactorNetty.REACTOR_NETTY_SEND_MAX_PREFETCH_SIZE, "4");
    System.setProperty(ReactorNetty.NATIVE, "false");
  }

  /** The callback comes before each request, on its connection or on its HTTP/2 stream. */
  @Bean
  NettyServerCustomizer clientConnections(Options options) {
    Duration timeout = options.get(GatewaySettings.CLIENT_TIMEOUT);
    return server ->
        server
            .childOption(ChannelOption.RCVBUF_ALLOCATOR, SMALL_READS)
            .doOnConnection(
                connection -> {
                  ChannelPipeline pipeline = connection.channel().pipeline();
                  if (pipeline.get(SilentClient.class) == null) {
                    pipeline
                        .addBefore(NettyPipeline.ReactiveBridge, null, new SilentClient(timeout))
                        .addBefore(NettyPipeline.ReactiveBridge, null, new OriginalRequest.Note())
                        .addBefore(NettyPipeline.ReactiveBridge, null, new Http10Answers())
                        .addBefore(NettyPipeline.ReactiveBridge, null, new OutOfMemory.Watch());
                  }
                });
  }

  @Bean
  HttpClientCustomizer upstreamConnections() {
    return client ->
        client
            .option(ChannelOption.RCVBUF_ALLOCATOR, SMALL_READS)
            .doOnChannelInit(
                (observer, channel, peer) ->
                    channel
                        .pipeline()
                        .addAfter(NettyPipeline.HttpCodec, null, new OriginalRequest.Restore())
                        .addAfter(NettyPipeline.HttpCodec, null, new EarlyAnswer())
                        .addAfter(NettyPipeline.HttpCodec, null, new InterimResponses())
                        .addAfter(NettyPipeline.HttpCodec, null, new OutOfMemory.Watch()));
  }
}
