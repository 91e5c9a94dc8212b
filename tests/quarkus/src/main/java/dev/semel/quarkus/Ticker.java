package dev.semel.quarkus;

import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import io.smallrye.mutiny.Multi;

/** Cannot be guarded. */
@Path("ticker")
public class Ticker {
  @POST
  public Multi<String> ticks() {
    return Multi.createFrom().items("tick");
  }
}
