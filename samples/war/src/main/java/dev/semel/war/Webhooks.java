package dev.semel.war;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.servlet.ServletContext;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Locale;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Takes events such as <code>{"id":"evt_1","order":"..."}</code>, signed with {@code
 * WEBHOOK_SECRET}.
 */
@Path("{sender: deliveries|events}")
public final class Webhooks {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Every refusal comes before the side effect, which is why any 4xx or 5xx may free the id. */
  @POST
  public Response receive(
      @HeaderParam("X-Signature") @Nullable String signature,
      @Context ServletContext context,
      byte[] body)
      throws GeneralSecurityException, IOException {
    if (signature == null
        || !MessageDigest.isEqual(sign(body), signature.toLowerCase(Locale.ROOT).getBytes(UTF_8))) {
      return Response.status(Response.Status.BAD_REQUEST).build();
    }
    String order = JSON.readTree(body).path("order").asText();
    Orders orders = Orders.of(context);
    if (orders.timesPlaced(order) == 0) {
      // The event has overtaken its order, so the sender should try again.
      return Response.serverError().build();
    }
    orders.notePayment(order);
    return Response.noContent().build();
  }

  private static byte[] sign(byte[] body) throws GeneralSecurityException {
    String secret = requireNonNull(System.getenv("WEBHOOK_SECRET"), "Set WEBHOOK_SECRET");
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
    return HexFormat.of().formatHex(mac.doFinal(body)).getBytes(UTF_8);
  }
}
