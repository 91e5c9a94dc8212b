package dev.semel.demo;

import static java.util.Objects.requireNonNullElse;

import dev.semel.Outcome;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;

/**
 * Places orders, and lists what the nodes have done for one. An order is an operation, which guards
 * itself, so the filter leaves these paths alone. The header {@code X-Crash} sends it to the node
 * that crashes.
 */
final class OrdersServlet extends HttpServlet {
  private final Checkout checkout;

  OrdersServlet(Checkout checkout) {
    this.checkout = checkout;
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String order = requireNonNullElse(request.getPathInfo(), "/").substring(1);
    Responses.fromMemory(response, checkout.eventsOf(order));
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String key = requireNonNullElse(request.getHeader("Idempotency-Key"), "");
    boolean crash = request.getHeader("X-Crash") != null;
    try {
      Fields fields = Fields.of(request);
      var order =
          new Checkout.Order(
              fields.text("order"),
              fields.number("amount", 1),
              PaymentsServlet.currency(fields),
              fields.optional("soldOut").map(Boolean::parseBoolean).orElse(false));
      if (request.getServletPath().startsWith("/unguarded")) {
        answer(new Outcome.Done<>(checkout.placeUnguarded(order, crash), false), order, response);
      } else if (key.isBlank()) {
        Responses.problem(response, 400, "key-missing", "No key", "Send an Idempotency-Key.");
      } else {
        answer(checkout.place(key, order, crash), order, response);
      }
    } catch (Fields.Invalid e) {
      Responses.invalid(request, response, e);
    } catch (Checkout.SoldOut e) {
      Responses.problem(response, 422, "sold-out", "Sold out", "The goods are sold out.");
    } catch (Checkout.Crash e) {
      Responses.problem(
          response, 502, "crashed", "Node A crashed", "Send it again without X-Crash.");
    }
  }

  @Override
  public void destroy() {
    checkout.close();
  }

  private static void answer(
      Outcome<String> outcome, Checkout.Order order, HttpServletResponse response)
      throws IOException {
    if (outcome instanceof Outcome.Done<String> done) {
      if (done.replayed()) {
        response.setHeader("Idempotent-Replayed", "true");
      }
      Responses.json(
          response,
          201,
          new TreeMap<>(Map.of("id", String.valueOf(done.result()), "amount", order.amount())));
    } else if (outcome instanceof Outcome.InProgress) {
      response.setHeader("Retry-After", "1");
      Responses.problem(response, 409, "in-progress", "In progress", "The order is still running.");
    } else if (outcome instanceof Outcome.KeyReused) {
      Responses.problem(
          response, 422, "key-reused", "Key reused", "The key belongs to another order.");
    } else if (outcome instanceof Outcome.StoreUnavailable) {
      response.setHeader("Retry-After", "1");
      Responses.problem(
          response, 503, "store-unavailable", "No store", "The store does not answer.");
    } else {
      Responses.problem(
          response, 500, "outcome-unknown", "Unknown", "The order's result cannot be found.");
    }
  }
}
