package dev.semel.shop;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/**
 * Stands in for a payment provider. Like a real one it honours a key, can be down, and declines a
 * charge that is too large.
 */
@RestController
class Provider {
  record Availability(@NotNull @Schema(example = "false") Boolean up) {}

  static final class Declined extends RuntimeException {
    Declined() {
      super("The card was declined. It pays for at most " + LIMIT + " items at once.");
    }
  }

  private static final int LIMIT = 50;

  private final JdbcClient jdbc;
  private volatile boolean up = true;

  Provider(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  UUID charge(String key, Sales.Purchase purchase) {
    requireUp();
    if (purchase.quantity() > LIMIT) {
      throw new Declined();
    }
    UUID id = UUID.fromString(key);
    jdbc.sql(
            "insert into charge (id, purchase_id) select ?, ? where not exists (select 1 from"
                + " charge where id = ?)")
        .params(id, purchase.id(), id)
        .update();
    return id;
  }

  void refund(UUID charge) {
    requireUp();
    jdbc.sql("update charge set refunded = true where id = ?").param(charge).update();
  }

  private void requireUp() {
    if (!up) {
      throw new IllegalStateException("The provider is down. PUT /provider brings it back.");
    }
  }

  @Operation(summary = "Take the payment provider down, to see an order wait at /actuator/semel")
  @PutMapping("/provider")
  Availability set(@Valid @RequestBody Availability availability) {
    up = availability.up();
    return availability;
  }
}
