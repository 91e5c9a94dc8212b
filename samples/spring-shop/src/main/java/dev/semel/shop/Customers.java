package dev.semel.shop;

import dev.semel.spring.Idempotent;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Size;
import java.util.Map;
import java.util.UUID;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** A natural key stops duplicates for its retention. After that only the unique constraint does. */
@RestController
class Customers {
  record NewCustomer(
      @NotBlank @Size(max = 200) String name, @NotBlank @Size(max = 40) String taxNumber) {}

  private final JdbcClient jdbc;

  Customers(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  @Operation(summary = "Register a customer, once for each tax number")
  @Idempotent(keyFields = "taxNumber", scope = "global", compare = "key", duplicate = "reject")
  @PostMapping("/customers")
  @ResponseStatus(HttpStatus.CREATED)
  Map<String, UUID> register(@Valid @RequestBody NewCustomer customer) {
    UUID id = UUID.randomUUID();
    jdbc.sql("insert into customer values (?, ?, ?)")
        .params(id, customer.name(), customer.taxNumber().strip())
        .update();
    return Map.of("id", id);
  }

  @ExceptionHandler(DuplicateKeyException.class)
  ProblemDetail taken() {
    ProblemDetail problem =
        ProblemDetail.forStatusAndDetail(
            HttpStatus.UNPROCESSABLE_ENTITY, "A customer has this tax number already.");
    problem.setProperty("code", "duplicate");
    return problem;
  }
}
