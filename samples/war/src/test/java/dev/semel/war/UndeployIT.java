package dev.semel.war;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Http;
import java.util.List;
import java.util.UUID;
import org.apache.catalina.LifecycleException;
import org.junit.jupiter.api.Test;

class UndeployIT {
  @Test
  void undeployingLeavesNoThreadOrConnection() throws LifecycleException {
    try (var shop = new Deployment()) {
      ClassLoader loader = shop.classLoader();
      Http order = shop.order(UUID.randomUUID().toString());
      assertThat(List.of(order.send().outcome(), order.send().outcome()))
          .containsExactly("303", "303 replay");
      assertThat(threadsOf(loader)).contains("semel-upkeep");

      shop.undeploy();

      assertThat(threadsOf(loader)).isEmpty();
      until(() -> shop.redis.info("connected_clients:") == 1);
    }
  }

  private static List<String> threadsOf(ClassLoader loader) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(
            thread ->
                thread.getContextClassLoader() == loader
                    || thread.getClass().getClassLoader() == loader
                    || thread.getName().matches("(semel|lettuce).*"))
        .map(Thread::getName)
        .toList();
  }
}
