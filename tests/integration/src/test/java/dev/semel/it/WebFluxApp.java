package dev.semel.it;

import dev.semel.rig.Io;
import dev.semel.spring.SemelAutoConfiguration;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.context.WebServerApplicationContext;
import org.springframework.boot.web.embedded.netty.NettyReactiveWebServerFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.web.server.adapter.WebHttpHandlerBuilder;

/** The starter on Netty, with no more of Boot than it needs. */
public final class WebFluxApp implements AutoCloseable {
  @ImportAutoConfiguration(SemelAutoConfiguration.class)
  static class Server {
    @Bean
    NettyReactiveWebServerFactory netty() {
      var netty = new NettyReactiveWebServerFactory(0);
      netty.setAddress(Io.loopback());
      return netty;
    }

    @Bean
    HttpHandler httpHandler(ApplicationContext context) {
      return WebHttpHandlerBuilder.applicationContext(context).build();
    }
  }

  private final ConfigurableApplicationContext context;

  /** The beans must include a {@code webHandler}. Settings are {@code name=value}. */
  public WebFluxApp(Consumer<GenericApplicationContext> beans, String... settings) {
    context =
        new SpringApplicationBuilder(Server.class)
            .web(WebApplicationType.REACTIVE)
            .bannerMode(Banner.Mode.OFF)
            .registerShutdownHook(false)
            .initializers(made -> beans.accept((GenericApplicationContext) made))
            .properties("semel.paths=/**", "semel.shutdown-wait=0s")
            .properties(Stream.of(settings).map("semel."::concat).toArray(String[]::new))
            .run();
  }

  public int port() {
    return ((WebServerApplicationContext) context).getWebServer().getPort();
  }

  @Override
  public void close() {
    context.close();
  }
}
