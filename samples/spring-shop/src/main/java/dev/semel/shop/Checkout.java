package dev.semel.shop;

import static java.util.Objects.requireNonNull;

import dev.semel.Attempt;
import dev.semel.Steps;
import dev.semel.spring.RunOnce;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/**
 * An order in four steps. If a crash or an exception cuts it off, any node finishes it, whether or
 * not the customer retries. So a purchase that was paid for is always announced. If the card is
 * declined, or an operator cancels the order, what it has done is undone.
 */
@Service
class Checkout {
  record Order(String customer, long productId, int quantity) {}

  private final Sales sales;
  private final Provider provider;
  private final ShippingQueue shipping;

  Checkout(Sales sales, Provider provider, ShippingQueue shipping) {
    this.sales = sales;
    this.provider = provider;
    this.shipping = shipping;
  }

  /**
   * Every step is safe to repeat, so that the shop also runs on the memory store. A shop whose
   * store is always its database would make the ledger's steps {@code inTransaction}.
   */
  @RunOnce(
      name = "order",
      key = "#id",
      unknownOutcome = "resume",
      failOn = {Sales.Refused.class, Provider.Declined.class},
      transactional = false)
  Sales.Purchase place(String id, Order order, @Nullable Attempt attempt) {
    Steps steps = requireNonNull(attempt).steps();
    Sales.Purchase purchase =
        steps.idempotent(
            "ledger",
            Sales.Purchase.class,
            key ->
                sales.open(
                    UUID.fromString(key), order.customer(), order.productId(), order.quantity()));
    steps.undo("restock", key -> sales.cancel(purchase));
    UUID charge = steps.idempotent("provider", UUID.class, key -> provider.charge(key, purchase));
    steps.undo("refund", key -> provider.refund(charge));
    steps.idempotent("settle", key -> sales.settle(purchase.id(), charge));
    steps.idempotent("announce", key -> shipping.send(purchase.id()));
    return purchase;
  }
}
