package dev.semel.bench;

import java.time.Instant;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;

/** A response that does not repeat its request, and so compresses poorly. */
record Receipt(
    String id,
    String customerId,
    String status,
    long amount,
    String currency,
    String createdAt,
    String chargeId,
    String authorizationCode,
    String receiptUrl,
    Card card,
    String statementDescriptor) {

  record Card(String id, String brand, String last4, int expiryMonth, int expiryYear) {}

  static Receipt of(String customerId) {
    String id = "pay_" + token(12);
    return new Receipt(
        id,
        customerId,
        "succeeded",
        ThreadLocalRandom.current().nextLong(100_000),
        "USD",
        Instant.now().toString(),
        "ch_" + token(12),
        token(3),
        "https://shop.example/receipts/" + id,
        new Card("card_" + token(12), "visa", "4242", 11, 2031),
        "HARBOR COFFEE ROASTERS");
  }

  private static String token(int bytes) {
    var random = new byte[bytes];
    ThreadLocalRandom.current().nextBytes(random);
    return HexFormat.of().formatHex(random);
  }
}
