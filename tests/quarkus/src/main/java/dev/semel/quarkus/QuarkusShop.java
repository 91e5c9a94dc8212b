package dev.semel.quarkus;

import dev.semel.resttests.Decorations;
import dev.semel.resttests.Ledger;
import dev.semel.resttests.Shop;
import io.quarkus.resteasy.reactive.jackson.SecureField;
import io.quarkus.security.PermissionsAllowed;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Uni;
import jakarta.validation.Valid;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.TreeMap;
import org.jboss.resteasy.reactive.RestForm;
import org.jboss.resteasy.reactive.RestResponse;
import org.jboss.resteasy.reactive.multipart.FileUpload;

/** The shop, with what only Quarkus has. */
public abstract class QuarkusShop extends Shop {
  @Path("on")
  public static class Guarded extends QuarkusShop {}

  @Path("off")
  public static class Unguarded extends QuarkusShop {}

  /** Only an operator may see its number. */
  public static class Card {
    public String holder = "alice";

    @SecureField(rolesAllowed = "operator")
    public String number = "4242";
  }

  @POST
  @Path("upload")
  public String upload(
      @HeaderParam(ID) String id, @RestForm String account, @RestForm FileUpload file)
      throws IOException {
    Ledger.count(id);
    return account + " " + Files.size(file.uploadedFile());
  }

  @POST
  @Path("uni")
  @Produces("application/json")
  public Uni<Map<String, Object>> uni(
      @HeaderParam(ID) String id, @QueryParam("fail") int status, @Valid Payment payment) {
    Ledger.count(id);
    Map<String, Object> result =
        new TreeMap<>(Map.of("amount", payment.amount, "onLoop", onLoop()));
    return Uni.createFrom()
        .completionStage(Ledger.gate(id).thenApplyAsync(open -> result))
        .invoke(
            () -> {
              if (status != 0) {
                throw new Decorations.BankException(status);
              }
            });
  }

  @POST
  @Path("loop-form")
  @NonBlocking
  public String loopForm(@HeaderParam(ID) String id, @RestForm String account) {
    Ledger.count(id);
    return account + " " + onLoop();
  }

  @POST
  @Path("card")
  @Produces("application/json")
  public Card card(@HeaderParam(ID) String id) {
    Ledger.count(id);
    return new Card();
  }

  @POST
  @Path("accounts/{account}")
  @PermissionsAllowed("debit")
  public String debit(@HeaderParam(ID) String id, @PathParam("account") String account) {
    Ledger.count(id);
    return "debited";
  }

  @POST
  @Path("fallback/{status}")
  @Fallback
  public RestResponse<String> fallback(
      @HeaderParam(ID) String id, @PathParam("status") int status) {
    Ledger.count(id);
    if (status == 500) {
      throw new Decorations.BankException(status);
    }
    return RestResponse.status(status);
  }

  @POST
  @Path("uni-fallback/{status}")
  @Fallback
  public Uni<RestResponse<String>> uniFallback(
      @HeaderParam(ID) String id, @PathParam("status") int status) {
    Ledger.count(id);
    return status == 500
        ? Uni.createFrom().failure(new Decorations.BankException(status))
        : Uni.createFrom().item(RestResponse.status(status));
  }

  private static boolean onLoop() {
    return io.vertx.core.Context.isOnEventLoopThread();
  }
}
