package dev.semel.quarkus;

import io.smallrye.mutiny.Multi;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;

/** Cannot be guarded. */
@Path("ticker")
public class Ticker {
  @POST
  public Multi<String> ticks() {
    return Multi.createFrom().items("tick");
  }
}
