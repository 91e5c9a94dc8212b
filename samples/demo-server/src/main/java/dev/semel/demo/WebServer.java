package dev.semel.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.semel.store.Store;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.http.HttpServlet;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;

/** An embedded Tomcat that leaves nothing behind. */
final class WebServer {
  /** Held, as a logger that nothing refers to forgets its level. */
  private static final java.util.logging.Logger TOMCAT_LOG =
      java.util.logging.Logger.getLogger("org.apache");

  private final Tomcat tomcat = new Tomcat();
  private final Connector connector = new Connector();
  private final String host;

  /** Takes the port at once, so that a busy one is the first and only thing said. */
  WebServer(String host, int port) {
    this.host = host;
    TOMCAT_LOG.setLevel(java.util.logging.Level.SEVERE);
    try {
      Path folder = Files.createTempDirectory("semel-demo-");
      Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(folder)));
      tomcat.setBaseDir(folder.toString());
      connector.setProperty("address", InetAddress.getByName(host).getHostAddress());
      connector.setPort(port);
      connector.setThrowOnFailure(true);
      tomcat.setConnector(connector);
      tomcat.init();
    } catch (IOException | LifecycleException e) {
      String reason = requireNonNullElse(e.getCause(), e).getMessage();
      throw new IllegalArgumentException(
          "Cannot listen on "
              + host
              + ":"
              + port
              + ": "
              + reason
              + ". Choose another --port or --host.",
          e);
    }
  }

  void start(Filter filter, Store store, Map<String, HttpServlet> servlets)
      throws LifecycleException {
    var context = (StandardContext) tomcat.addContext("", null);
    context.setRequestCharacterEncoding(UTF_8.name());
    context.addServletContainerInitializer(
        (classes, application) -> {
          FilterRegistration.Dynamic registration = application.addFilter("semel", filter);
          registration.setAsyncSupported(true);
          registration.addMappingForUrlPatterns(null, true, "/*");
          servlets.forEach(
              (path, servlet) -> application.addServlet(path, servlet).addMapping(path));
          application.addListener(
              new ServletContextListener() {
                @Override
                public void contextDestroyed(ServletContextEvent event) {
                  store.close();
                }
              });
        },
        null);
    tomcat.start();
  }

  String url() {
    return "http://"
        + (host.contains(":") ? "[" + host + "]" : host)
        + ":"
        + connector.getLocalPort();
  }

  void await() {
    tomcat.getServer().await();
  }

  private void stop(Path folder) {
    try {
      if (connector.getState().isAvailable()) {
        tomcat.stop();
      }
    } catch (LifecycleException e) {
      System.err.println("The server did not stop cleanly: " + e.getMessage());
    }
    org.apache.catalina.startup.ExpandWar.deleteDir(folder.toFile(), false);
  }
}
