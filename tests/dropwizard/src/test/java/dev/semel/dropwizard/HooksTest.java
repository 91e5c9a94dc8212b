package dev.semel.dropwizard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Attempt;
import dev.semel.rest.IdempotencyFeature;
import dev.semel.rig.Io;
import dev.semel.servlet.Caller;
import dev.semel.servlet.Finding;
import dev.semel.servlet.Reply;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.util.concurrent.atomic.AtomicInteger;
import org.glassfish.jersey.internal.MapPropertiesDelegate;
import org.glassfish.jersey.server.ApplicationHandler;
import org.glassfish.jersey.server.ContainerRequest;
import org.glassfish.jersey.server.ResourceConfig;
import org.junit.jupiter.api.Test;

/** The application's hooks, on a Jersey that has no servlet container under it. */
class HooksTest {
  private final AtomicInteger runs = new AtomicInteger();

  @Path("pay")
  public class Payments {
    @POST
    public String pay(@QueryParam("lost") boolean lost, @Context Attempt attempt) {
      if (lost) {
        attempt.declareUnknown();
      }
      return "run " + runs.incrementAndGet();
    }
  }

  @Test
  void hooksNameTheCallerWriteRefusalsAndSettleDoubt() {
    var feature =
        IdempotencyFeature.builder()
            .store("memory")
            .callerResolver(request -> Caller.named(request.getHeaderString("X-User")))
            .problemWriter((problem, request) -> text(problem.status(), "sorry: " + problem.code()))
            .reconciler((attempt, request) -> Finding.done(text(200, "found " + attempt.key())))
            .build();
    var jersey =
        new ApplicationHandler(new ResourceConfig().register(new Payments()).register(feature));
    try {
      assertThat(post(jersey, "pay", "alice")).isEqualTo("run 1");
      assertThat(post(jersey, "pay", "alice")).isEqualTo("run 1");
      assertThat(post(jersey, "pay", "bob")).isEqualTo("run 2");
      assertThat(post(jersey, "pay?other", "bob")).isEqualTo("sorry: key-reused");
      assertThat(post(jersey, "pay?lost=true", "carol")).isEqualTo("run 3");
      assertThat(post(jersey, "pay?lost=true", "carol")).isEqualTo("found k1");
      assertThat(runs).hasValue(3);
    } finally {
      jersey.onShutdown(null);
    }
  }

  private static Reply text(int status, String body) {
    return Reply.of(status).withBody("text/plain", body.getBytes(UTF_8));
  }

  private static String post(ApplicationHandler jersey, String path, String user) {
    URI base = URI.create("http://localhost/");
    var request =
        new ContainerRequest(
            base,
            base.resolve(path),
            "POST",
            null,
            new MapPropertiesDelegate(),
            jersey.getConfiguration());
    request.header("Idempotency-Key", "k1").header("X-User", user);
    var body = new ByteArrayOutputStream();
    Io.get(() -> jersey.apply(request, body).get());
    return body.toString(UTF_8);
  }
}
