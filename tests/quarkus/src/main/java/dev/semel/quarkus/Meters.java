package dev.semel.quarkus;

import dev.semel.Decision;
import dev.semel.Listener;
import dev.semel.micrometer.MicrometerListener;
import dev.semel.resttests.Ledger;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.jspecify.annotations.Nullable;

/** Shows the metrics, and counts the decisions that were waited for on an event loop. */
@Path("meters")
public class Meters {
  private static final SimpleMeterRegistry METERS = new SimpleMeterRegistry();

  @GET
  public String all() {
    return METERS.getMetersAsString();
  }

  @Produces
  @Singleton
  static Listener metrics() {
    return new MicrometerListener(METERS);
  }

  @Singleton
  static class LoopWatch implements Listener {
    @Override
    public void decided(Decision decision, String route, @Nullable String reference) {
      Ledger.count(
          io.vertx.core.Context.isOnEventLoopThread() ? "decided-on-loop" : "decided-on-worker");
    }
  }
}
