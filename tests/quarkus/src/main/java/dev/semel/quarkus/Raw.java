package dev.semel.quarkus;

import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;

/** Methods that use Vert.x itself. Only the last is guarded, unless a test names another. */
@Path("raw")
public class Raw {
  @POST
  @Path("reads")
  public String reads(HttpServerRequest request) {
    return String.valueOf(request.body());
  }

  @POST
  @Path("writes")
  public void writes(String body, RoutingContext routing) {
    var unused = routing.redirect("/done");
  }

  @POST
  @Path("looks/{id}")
  public String looks(@PathParam("id") String id, String body, RoutingContext routing) {
    return id + " by " + routing.request().method();
  }
}
