package dev.semel.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.rest.IdempotencyFeature;
import jakarta.servlet.ServletContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.glassfish.jersey.server.ResourceConfig;
import org.glassfish.jersey.servlet.ServletContainer;

/** The echo of {@link Application} as a Jakarta REST resource. */
@Path("orders")
public final class JerseyOrders {
  private final ObjectMapper json = new ObjectMapper();
  private final AtomicLong runs;

  private JerseyOrders(AtomicLong runs) {
    this.runs = runs;
  }

  /** Once with Semel's feature, and once without for the floor. */
  static void addTo(ServletContext context, String store, AtomicLong runs) {
    IdempotencyFeature semel =
        IdempotencyFeature.builder().store(store).set("scope-headers", Input.USER_HEADER).build();
    Map.of("jersey", new ResourceConfig().register(semel), "jersey-floor", new ResourceConfig())
        .forEach(
            (way, config) ->
                context
                    .addServlet(way, new ServletContainer(config.register(new JerseyOrders(runs))))
                    .addMapping("/" + way + "/*"));
  }

  @POST
  public Response echo(InputStream order) throws IOException {
    runs.incrementAndGet();
    byte[] echo = json.writeValueAsBytes(json.readValue(order, Map.class));
    return Response.status(201).type("application/json").entity(echo).build();
  }
}
