package newcomer;

import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.concurrent.atomic.AtomicInteger;

@Path("payments")
public class Payments {
  private final AtomicInteger runs = new AtomicInteger();

  @POST
  public String pay(@FormParam("amount") int amount) {
    return "run " + runs.incrementAndGet() + " paid " + amount;
  }
}
