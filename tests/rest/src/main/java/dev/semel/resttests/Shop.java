package dev.semel.resttests;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.annotation.security.RolesAllowed;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Min;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/** The resource methods that each application serves twice: guarded at /on, and not at /off. */
public abstract class Shop {
  public static final String ID = "X-Id";

  /** A request's body. */
  public static class Payment {
    @Min(1)
    public int amount;

    public String currency = "";
  }

  /** Cannot be written as JSON. */
  public static class Unwritable {
    public String getTotal() {
      throw new Decorations.BankException(429);
    }
  }

  @POST
  @Path("json")
  @RolesAllowed("payer")
  @Consumes("application/json")
  @Produces("application/json")
  public Response json(@HeaderParam(ID) String id, @Valid Payment payment) {
    Ledger.count(id);
    Ledger.gate(id).join();
    return Response.status(201)
        .entity(payment)
        .header("Location", "https://shop.example/payments/1")
        .header("X-Tag", "a")
        .header("X-Tag", "b, c")
        .header("Set-Cookie", "seen=1")
        .build();
  }

  @POST
  @Path("plain")
  @Produces("application/json")
  public Payment plain(@HeaderParam(ID) String id, Payment payment) {
    Ledger.count(id);
    return payment;
  }

  @POST
  @Path("form")
  @Produces("text/plain")
  public String form(
      @HeaderParam(ID) String id,
      @FormParam("account") String account,
      @QueryParam("q") String query) {
    Ledger.count(id);
    return account + " " + query;
  }

  @POST
  @Path("bytes")
  public String bytes(@HeaderParam(ID) String id, InputStream body) throws IOException {
    Ledger.count(id);
    return "hash " + Arrays.hashCode(body.readAllBytes());
  }

  @POST
  @Path("signed")
  @Produces("text/plain")
  @Decorations.Signed
  public String signed(@HeaderParam(ID) String id) {
    Ledger.count(id);
    return "paid";
  }

  @POST
  @Path("empty")
  public void empty(@HeaderParam(ID) String id) {
    Ledger.count(id);
  }

  @POST
  @Path("returns/{status}")
  public Response returns(@HeaderParam(ID) String id, @PathParam("status") int status) {
    Ledger.count(id);
    return Response.status(status).type("text/plain").entity("returned").build();
  }

  @POST
  @Path("throws/{status}")
  public String fails(@HeaderParam(ID) String id, @PathParam("status") int status) {
    Ledger.count(id);
    throw status == 0
        ? new IllegalStateException("nothing of the shop's maps this")
        : new Decorations.BankException(status);
  }

  @POST
  @Path("unwritable")
  @Produces("application/json")
  public Unwritable unwritable(@HeaderParam(ID) String id) {
    Ledger.count(id);
    return new Unwritable();
  }

  @POST
  @Path("stream")
  public Response stream(
      @HeaderParam(ID) String id,
      @QueryParam("lines") int lines,
      @QueryParam("type") String type,
      @QueryParam("breaks") boolean breaks) {
    Ledger.count(id);
    StreamingOutput body =
        out -> {
          for (int i = 0; i < lines; i++) {
            out.write(("x".repeat(1023) + "\n").getBytes(UTF_8));
          }
          out.flush();
          Ledger.gate(id).join();
          if (breaks) {
            throw new IOException("the export broke");
          }
          out.write("end\n".getBytes(UTF_8));
        };
    return Response.ok(body, type).build();
  }

  @POST
  @Path("suspended")
  @Produces("text/plain")
  public void suspended(
      @HeaderParam(ID) String id,
      @QueryParam("then") String then,
      @Suspended AsyncResponse response) {
    Ledger.count(id);
    if ("timeout".equals(then)) {
      response.setTimeout(50, TimeUnit.MILLISECONDS);
    } else if ("excuse".equals(then)) {
      response.setTimeoutHandler(late -> late.resume(Response.status(429).build()));
      response.setTimeout(50, TimeUnit.MILLISECONDS);
    } else if ("cancel".equals(then)) {
      response.cancel(1);
    }
    var unused = Ledger.gate(id).thenRunAsync(() -> response.resume("paid"));
  }

  @POST
  @Path("stage")
  @Produces("text/plain")
  public CompletionStage<String> stage(@HeaderParam(ID) String id, @QueryParam("fail") int status) {
    Ledger.count(id);
    var result = new CompletableFuture<String>();
    var unused =
        Ledger.gate(id)
            .thenApplyAsync(
                open ->
                    status == 0
                        ? result.complete("paid")
                        : result.completeExceptionally(new Decorations.BankException(status)));
    return result;
  }
}
