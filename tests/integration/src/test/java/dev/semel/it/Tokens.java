package dev.semel.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;

/** Bearer tokens, which nothing in front of the filter checks. */
final class Tokens {
  private Tokens() {}

  /** A refreshed token has another serial number. */
  static String jwt(String issuer, String subject, int serial) {
    String claims = "{\"iss\":\"%s\",\"sub\":\"%s\",\"jti\":%d}".formatted(issuer, subject, serial);
    return "Bearer e30."
        + Base64.getUrlEncoder().withoutPadding().encodeToString(claims.getBytes(UTF_8))
        + ".c2ln";
  }
}
