package dev.semel.spring.it;

import dev.semel.Attempt;
import dev.semel.spring.RunOnce;
import java.util.Objects;
import org.springframework.web.client.RestClientResponseException;

class Checkout {
  record Order(String account, long cents) {}

  record Charge(String status) {}

  private final KeyedClient bank;

  Checkout(KeyedClient bank) {
    this.bank = bank;
  }

  @RunOnce(name = "checkout", key = "#id", unknownOutcome = "resume")
  public Charge pay(String id, Order order, Attempt attempt) throws InterruptedException {
    return attempt.steps().idempotent("charge", Charge.class, key -> charge(order, key));
  }

  private Charge charge(Order order, String key) throws InterruptedException {
    try {
      return Objects.requireNonNull(
          bank.post(key, order, Charge.class, "/accounts/{account}/charges", order.account()));
    } catch (RestClientResponseException answer) {
      if (answer.getStatusCode().value() == 402) {
        return new Charge("declined"); // This bank's way to say that it took no money.
      }
      throw answer;
    }
  }
}
