package dev.semel.resttests;

import dev.semel.Attempt;
import dev.semel.Steps;
import dev.semel.rest.Idempotent;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Resource methods that only their annotations guard. */
@Path("annotated")
@Produces("text/plain")
public class Annotated {
  @POST
  @Path("attempt")
  @Idempotent("missing-key=reject")
  public String attempt(
      @HeaderParam(Shop.ID) String id,
      @QueryParam("release") boolean release,
      @Context Attempt attempt) {
    Ledger.count(id);
    if (release) {
      attempt.release();
    }
    return attempt.key();
  }

  @Idempotent
  @Retention(RetentionPolicy.RUNTIME)
  public @interface Money {}

  @POST
  @Path("money")
  @Money
  public String money() {
    return "paid";
  }

  @POST
  @Path("steps")
  @Idempotent({"unknown-outcome=resume", "fail-on=java.lang.UnsupportedOperationException"})
  public String steps(
      @HeaderParam(Shop.ID) String id,
      @QueryParam("failsWith") int status,
      @Context Attempt attempt) {
    Steps steps = attempt.steps();
    Integer charge = steps.atMostOnce("charge", Integer.class, key -> Ledger.count(id + "-charge"));
    if (Ledger.count(id) == 1 && status != 0) {
      throw status == 500
          ? new IllegalStateException("the mail server is down")
          : new Decorations.BankException(status);
    }
    Ledger.gate(id).join();
    return "charge " + charge;
  }
}
