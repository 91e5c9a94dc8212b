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

/** Stands in for a payment provider. Like a real one it honours a key, and can be down. */
@RestController
class Provider {
  record Availability(@NotNull @Schema(example = "false") Boolean up) {}

  private final JdbcClient jdbc;
  private volatile boolean up = true;

  Provider(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  UUID charge(String key, Sales.Purchase purchase) {
    if (!up) {
      throw new IllegalStateException("The provider is down. PUT /provider brings it back.");
    }
    UUID id = UUID.fromString(key);
    jdbc.sql("insert into charge select ?, ? where not exists (select 1 from charge where id = ?)")
        .params(id, purchase.id(), id)
        .update();
    return id;
  }

  @Operation(summary = "Take the payment provider down, to see an order wait at /actuator/semel")
  @PutMapping("/provider")
  Availability set(@Valid @RequestBody Availability availability) {
    up = availability.up();
    return availability;
  }
}
