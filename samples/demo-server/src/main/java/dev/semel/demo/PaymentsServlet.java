package dev.semel.demo;

import jakarta.servlet.http.HttpServletRequest;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Charges every request that reaches it. */
final class PaymentsServlet extends CollectionServlet {
  PaymentsServlet() {
    super(PaymentsServlet::payment);
  }

  static String currency(Fields fields) {
    String currency = fields.text("currency").toUpperCase(Locale.ROOT);
    if (!currency.matches("[A-Z]{3}")) {
      throw new Fields.Invalid("'currency' must be three letters, such as USD.");
    }
    return currency;
  }

  private static Map<String, Object> payment(Fields fields) {
    String currency = currency(fields);
    Map<String, Object> payment =
        new HashMap<>(Map.of("amount", fields.number("amount", 1), "currency", currency));
    fields.optional("order").ifPresent(order -> payment.put("order", order));
    return payment;
  }

  /** The page asks for a slow bank, so that a duplicate can arrive while the first one runs. */
  @Override
  void created(HttpServletRequest request) {
    String millis = String.valueOf(request.getHeader("X-Bank-Millis"));
    try {
      Thread.sleep(millis.matches("\\d{1,4}") ? Integer.parseInt(millis) : 0);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
