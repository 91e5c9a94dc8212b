package dev.semel.shop;

import dev.semel.spring.Idempotent;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import java.security.Principal;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** An order is placed once for each key. */
@RestController
class Orders {
  record NewOrder(
      @io.swagger.v3.oas.annotations.media.Schema(example = "1") long productId,
      @Min(1) @Max(1000) int quantity) {}

  private final Sales sales;

  Orders(Sales sales) {
    this.sales = sales;
  }

  @Idempotent(missingKey = "reject")
  @PostMapping("/orders")
  @ResponseStatus(HttpStatus.CREATED)
  Sales.Purchase place(@Valid @RequestBody NewOrder order, Principal customer) {
    return sales.sell(customer.getName(), order.productId(), order.quantity());
  }

  @GetMapping("/orders")
  List<Sales.Purchase> list(Principal customer) {
    return sales.of(customer.getName());
  }
}
