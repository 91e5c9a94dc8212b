package dev.semel.it;

import dev.semel.rig.Io;
import dev.semel.rig.Tier;
import io.undertow.Undertow;
import io.undertow.UndertowOptions;
import io.undertow.server.handlers.encoding.ContentEncodingRepository;
import io.undertow.server.handlers.encoding.EncodingHandler;
import io.undertow.server.handlers.encoding.GzipEncodingProvider;
import io.undertow.servlet.Servlets;
import io.undertow.servlet.api.ServletContainerInitializerInfo;
import io.undertow.servlet.util.ImmediateInstanceFactory;
import jakarta.servlet.ServletContainerInitializer;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;
import org.apache.coyote.http2.Http2Protocol;
import org.eclipse.jetty.compression.server.CompressionHandler;
import org.eclipse.jetty.ee10.servlet.ErrorPageErrorHandler;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.http2.server.HTTP2CServerConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** The embedded containers. Each speaks HTTP/2, compresses, and sends errors to {@code /error}. */
enum Container {
  TOMCAT {
    @Override
    AutoCloseable start(int port, ServletContainerInitializer application) throws Exception {
      Path folder = Io.tempFolder();
      System.setProperty("catalina.home", System.getProperty("java.io.tmpdir"));
      var tomcat = new Tomcat();
      tomcat.setSilent(true);
      tomcat.setBaseDir(folder.toString());
      tomcat.setPort(port);
      tomcat.getConnector().setProperty("address", "127.0.0.1");
      tomcat.getConnector().setProperty("compression", "on");
      tomcat.getConnector().addUpgradeProtocol(new Http2Protocol());
      var context = (StandardContext) tomcat.addContext("", null);
      context.setClearReferencesThreadLocals(false);
      context.setClearReferencesRmiTargets(false);
      context.setUnloadDelay(100);
      var page = new org.apache.tomcat.util.descriptor.web.ErrorPage();
      page.setLocation("/error");
      context.addErrorPage(page);
      context.addServletContainerInitializer(application, null);
      tomcat.start();
      return () -> {
        tomcat.stop();
        tomcat.destroy();
        Io.delete(folder);
      };
    }
  },
  JETTY {
    @Override
    AutoCloseable start(int port, ServletContainerInitializer application) throws Exception {
      var server = new Server();
      var http = new HttpConfiguration();
      var connector =
          new ServerConnector(
              server, new HttpConnectionFactory(http), new HTTP2CServerConnectionFactory(http));
      connector.setHost("127.0.0.1");
      connector.setPort(port);
      server.addConnector(connector);
      var context = new ServletContextHandler("/", ServletContextHandler.SESSIONS);
      var errors = new ErrorPageErrorHandler();
      errors.addErrorPage(ErrorPageErrorHandler.GLOBAL_ERROR_PAGE, "/error");
      context.setErrorHandler(errors);
      context.addServletContainerInitializer(application);
      var compression = new CompressionHandler();
      compression.setHandler(context);
      server.setHandler(compression);
      server.start();
      return server::stop;
    }
  },
  UNDERTOW {
    @Override
    AutoCloseable start(int port, ServletContainerInitializer application) throws Exception {
      var manager =
          Servlets.newContainer()
              .addDeployment(
                  Servlets.deployment()
                      .setDeploymentName("test")
                      .setContextPath("")
                      .setClassLoader(getClass().getClassLoader())
                      .setEagerFilterInit(true)
                      .addErrorPage(Servlets.errorPage("/error"))
                      .addServletContainerInitializer(
                          new ServletContainerInitializerInfo(
                              ServletContainerInitializer.class,
                              new ImmediateInstanceFactory<>(application),
                              Set.of())));
      manager.deploy();
      Undertow server =
          Undertow.builder()
              .addHttpListener(port, "127.0.0.1")
              .setWorkerThreads(200)
              .setServerOption(UndertowOptions.ENABLE_HTTP2, true)
              .setServerOption(UndertowOptions.MAX_ENTITY_SIZE, 4L << 30)
              .setServerOption(UndertowOptions.MULTIPART_MAX_ENTITY_SIZE, 4L << 30)
              .setHandler(
                  new io.undertow.server.handlers.HttpContinueReadHandler(
                      new EncodingHandler(
                          manager.start(),
                          new ContentEncodingRepository()
                              .addEncodingHandler("gzip", new GzipEncodingProvider(), 1))))
              .build();
      server.start();
      return () -> {
        manager.stop();
        manager.undeploy();
        server.stop();
      };
    }
  };

  abstract AutoCloseable start(int port, ServletContainerInitializer application) throws Exception;

  /** Those of the tier, unless the system property {@code containers} names some. */
  static Stream<Container> chosen() {
    return Tier.choose(List.of(values())).stream()
        .filter(
            container ->
                System.getProperty("containers", container.name()).contains(container.name()));
  }
}
