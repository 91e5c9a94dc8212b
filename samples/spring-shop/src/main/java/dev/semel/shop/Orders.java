package dev.semel.shop;

import dev.semel.Attempt;
import dev.semel.RunCancelledException;
import dev.semel.spring.Idempotent;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotNull;
import java.security.Principal;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** An order is placed once for each key. */
@RestController
class Orders {
  record NewOrder(
      @NotNull @Schema(example = "1") Long productId,
      @NotNull @Min(1) @Max(1000) @Schema(example = "1") Integer quantity) {}

  private final Checkout checkout;
  private final Sales sales;

  Orders(Checkout checkout, Sales sales) {
    this.checkout = checkout;
    this.sales = sales;
  }

  /** The work is an operation, which can finish with no client. A retry collects its result. */
  @Operation(summary = "Place an order, once for each Idempotency-Key")
  @Idempotent(missingKey = "reject", unknownOutcome = "delegate", transactional = false)
  @PostMapping("/orders")
  @ResponseStatus(HttpStatus.CREATED)
  Sales.Purchase place(@Valid @RequestBody NewOrder order, Principal customer, Attempt attempt) {
    return checkout.place(
        attempt.derivedKey(),
        new Checkout.Order(customer.getName(), order.productId(), order.quantity()),
        null);
  }

  @Operation(summary = "List your orders")
  @GetMapping("/orders")
  List<Sales.Purchase> list(Principal customer) {
    return sales.of(customer.getName());
  }

  @ExceptionHandler({Sales.Refused.class, Provider.Declined.class, RunCancelledException.class})
  ProblemDetail refused(RuntimeException refusal) {
    return ProblemDetail.forStatusAndDetail(HttpStatus.UNPROCESSABLE_ENTITY, refusal.getMessage());
  }
}
