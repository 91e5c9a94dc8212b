package dev.semel.war;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;

/** A form with a hidden key, and a redirect after POST. */
public final class CheckoutServlet extends HttpServlet {
  /** Stands for the call to a bank, which is when people click again. */
  private static final long BANK_MILLIS = 800;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    if (request.getServletPath().equals("/checkout")) {
      // With a session, only this browser can be given this order's response.
      request.getSession();
      form(response, UUID.randomUUID(), "");
      return;
    }
    String order = String.valueOf(request.getParameter("order"));
    Orders orders = Orders.of(getServletContext());
    if (orders.timesPlaced(order) == 0) {
      response.sendError(HttpServletResponse.SC_NOT_FOUND);
    } else {
      page(
          response,
          "Thank you",
          "<p>Orders placed: %d. Payments received: %d.</p>"
              .formatted(orders.timesPlaced(order), orders.timesPaid(order)));
    }
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String key = String.valueOf(request.getParameter("order"));
    if (!key.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}")) {
      response.sendError(
          HttpServletResponse.SC_BAD_REQUEST, "The form has lost its hidden field. Load it again.");
      return;
    }
    UUID order = UUID.fromString(key);
    if (!String.valueOf(request.getParameter("quantity")).strip().matches("[1-9]")) {
      // It must be a 4xx. That frees the key for the corrected form, where a 200 would spend it.
      response.setStatus(422);
      form(response, order, "<p role=\"alert\">Enter a quantity from 1 to 9.</p>");
      return;
    }
    Orders.of(getServletContext()).place(order.toString());
    LockSupport.parkNanos(MILLISECONDS.toNanos(BANK_MILLIS));
    response.setStatus(HttpServletResponse.SC_SEE_OTHER);
    response.setHeader("Location", "confirmation?order=" + order);
  }

  private static void form(HttpServletResponse response, UUID order, String error)
      throws IOException {
    page(
        response,
        "Checkout",
        error
            + """
            <form method="post" action="checkout">
              <input type="hidden" name="order" value="%s">
              <label>Quantity <input name="quantity"></label>
              <button>Buy</button>
            </form>
            """
                .formatted(order));
  }

  private static void page(HttpServletResponse response, String title, String html)
      throws IOException {
    // A form from the browser's cache would carry a key that is already spent.
    response.setHeader("Cache-Control", "no-store");
    response.setContentType("text/html;charset=UTF-8");
    response
        .getWriter()
        .printf(
            "<!doctype html><html lang=\"en\"><title>%1$s</title><h1>%1$s</h1>%2$s</html>",
            title, html);
  }
}
