package dev.semel.internal.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.util.Base64;
import java.util.List;

/**
 * What a request's JWT claims, unverified. So it may keep requests apart or have one refused, and
 * never earns a replay.
 *
 * @param subject empty if there is no JWT, or it names nobody
 * @param realm its issuer and tenant, within which the subject is unique
 */
record BearerToken(boolean isSent, String subject, List<String> realm) {
  private static final BearerToken NONE = new BearerToken(false, "", List.of());
  private static final BearerToken OPAQUE = new BearerToken(true, "", List.of());
  private static final ObjectReader JSON = new ObjectMapper().reader();
  private static final List<String> REALM_CLAIMS =
      List.of("iss", "tid", "tenant", "tenant_id", "org_id");

  static BearerToken of(String authorization) {
    if (!authorization.stripLeading().regionMatches(true, 0, "Bearer ", 0, 7)) {
      return NONE;
    }
    String[] parts = authorization.split("\\.", 4);
    if (parts.length != 3) {
      return OPAQUE;
    }
    try {
      JsonNode claims = JSON.readTree(Base64.getUrlDecoder().decode(parts[1]));
      return new BearerToken(
          true,
          claims.path("sub").asText(""),
          REALM_CLAIMS.stream()
              .filter(claims::hasNonNull)
              .map(name -> name + "=" + claims.get(name))
              .toList());
    } catch (IOException | IllegalArgumentException noJwt) {
      return OPAQUE;
    }
  }
}
