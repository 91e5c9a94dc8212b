package dev.semel.gateway;

import static dev.semel.gateway.GatewaySettings.HOST;
import static dev.semel.gateway.GatewaySettings.MANAGEMENT_HOST;
import static dev.semel.gateway.GatewaySettings.MANAGEMENT_PORT;
import static dev.semel.gateway.GatewaySettings.PORT;
import static dev.semel.gateway.GatewaySettings.UPSTREAM;

import dev.semel.internal.settings.Setting;
import dev.semel.internal.settings.SettingException;
import dev.semel.store.StoreException;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.util.List;
import java.util.stream.Collectors;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.core.env.Environment;

/** Starts the gateway, or says in one line why it cannot. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    List<String> flags = List.of(arguments);
    if (flags.contains("--help") || flags.contains("-h")) {
      System.out.print(flags.contains("settings") ? Help.settings() : Help.USAGE);
      return;
    }
    Connections.limitBuffers();
    try {
      start(new Options(flags, System.getenv()));
    } catch (RuntimeException e) {
      System.err.println(reason(e).replaceAll("\\p{Cntrl}+", " "));
      System.exit(2);
    }
  }

  private static void start(Options options) {
    requireFree(options, HOST, PORT);
    requireFree(options, MANAGEMENT_HOST, MANAGEMENT_PORT);
    Environment started =
        new SpringApplicationBuilder(Proxy.class)
            .environment(SpringProperties.of(options))
            .initializers(context -> context.getBeanFactory().registerSingleton("options", options))
            .run()
            .getEnvironment();
    OutOfMemory.watch();
    System.out.printf(
        """
        Semel's gateway is at %1$s, in front of %2$s
          Health     %3$s/actuator/health
          Metrics    %3$s/actuator/prometheus
          Operators  %3$s/actuator/semel
        """,
        url(options.get(HOST), started, "local.server.port"),
        options.get(UPSTREAM).stream().map(URI::toString).collect(Collectors.joining(", ")),
        url(options.get(MANAGEMENT_HOST), started, "local.management.port"));
  }

  private static void requireFree(
      Options options, Setting<InetAddress> host, Setting<Integer> port) {
    var address = new InetSocketAddress(options.get(host), options.get(port));
    try (var socket = new ServerSocket()) {
      socket.bind(address);
    } catch (IOException e) {
      throw new SettingException(
          "Cannot listen on %s: %s. Check --%s and --%s."
              .formatted(
                  NetUtil.toSocketAddressString(address), e.getMessage(), host.name(), port.name()),
          e);
    }
  }

  private static String url(InetAddress host, Environment started, String port) {
    return (started.containsProperty("server.ssl.bundle") ? "https://" : "http://")
        + NetUtil.toSocketAddressString(
            NetUtil.toAddressString(host), started.getRequiredProperty(port, Integer.class));
  }

  /** Semel's own words if there are any, and otherwise those of the first cause. */
  private static String reason(Throwable failure) {
    if (failure instanceof SettingException) {
      return String.valueOf(failure.getMessage());
    }
    if (failure instanceof StoreException) {
      return "Cannot use the store: " + failure.getMessage() + ". Check --store.";
    }
    return failure.getCause() == null ? "Cannot start: " + failure : reason(failure.getCause());
  }
}
