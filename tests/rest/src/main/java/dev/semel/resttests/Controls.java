package dev.semel.resttests;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;

/** Lets a test read the ledger of an application in another process. */
@Path("controls")
public class Controls {
  @GET
  @Path("runs/{id}")
  public String runs(@PathParam("id") String id) {
    return String.valueOf(Ledger.countOf(id));
  }

  @GET
  @Path("open/{id}")
  public String open(@PathParam("id") String id) {
    return String.valueOf(Ledger.gate(id).complete(true));
  }
}
