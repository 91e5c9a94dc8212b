package dev.semel.war;

import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.RedisServer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;

/** The built WAR on a Tomcat, with a Redis of its own. */
final class Deployment implements AutoCloseable {
  final RedisServer redis = RedisServer.start();
  final int port = Io.freePort();

  private final Path folder = Io.tempFolder();
  private final Tomcat tomcat = new Tomcat();
  private final org.apache.catalina.Context application;

  Deployment() {
    // Tomcat fills web.xml from system properties, which a test can set and a variable it cannot.
    System.setProperty("SEMEL_STORE", redis.url());
    System.setProperty("catalina.home", System.getProperty("java.io.tmpdir"));
    tomcat.setBaseDir(folder.toString());
    tomcat.setPort(port);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    tomcat.setAddDefaultWebXmlToWebapp(false);
    application =
        Io.get(
            () -> {
              Files.createDirectory(folder.resolve("webapps"));
              var added =
                  tomcat.addWebapp("/shop", Path.of("target/shop.war").toAbsolutePath().toString());
              ((org.apache.tomcat.util.scan.StandardJarScanner) added.getJarScanner())
                  .setScanClassPath(false);
              tomcat.start();
              return added;
            });
  }

  Http order(String id) {
    return Http.post(port, "/shop/checkout").form("quantity=1&order=" + id);
  }

  String confirmation(String id) {
    return Http.get(port, "/shop/confirmation?order=" + id).send().text();
  }

  ClassLoader classLoader() {
    return application.getLoader().getClassLoader();
  }

  void undeploy() {
    tomcat.getHost().removeChild(application);
  }

  @Override
  public void close() throws LifecycleException {
    tomcat.stop();
    tomcat.destroy();
    redis.close();
    Io.delete(folder);
  }
}
