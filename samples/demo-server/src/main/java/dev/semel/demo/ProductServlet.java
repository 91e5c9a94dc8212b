package dev.semel.demo;

import static java.util.Objects.requireNonNull;

import dev.semel.concurrency.EditLocks;
import dev.semel.concurrency.IfMatch;
import dev.semel.concurrency.RefusalException;
import dev.semel.concurrency.Versioned;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.concurrent.atomic.AtomicReference;

/** One product, which an editor may change by naming its version or by holding its edit lock. */
final class ProductServlet extends HttpServlet {
  private static final String RESOURCE = "product:1";

  record Product(String name, BigDecimal price, long stock) {}

  private final AtomicReference<Versioned<Product>> current =
      new AtomicReference<>(
          new Versioned<>(new Product("Coffee", BigDecimal.valueOf(1200), 10), "1"));
  private final EditLocks locks;

  ProductServlet(EditLocks locks) {
    this.locks = locks;
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    try {
      switch (String.valueOf(request.getPathInfo())) {
        case "/1" -> super.service(request, response);
        case "/1/edit-lock" -> locks.serve(RESOURCE, request, response);
        default ->
            Responses.problem(
                response, 404, "not-found", "Not found", "The only product is /products/1.");
      }
    } catch (RefusalException e) {
      e.send(request, response);
    } catch (Fields.Invalid e) {
      Responses.invalid(request, response, e);
    }
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    send(requireNonNull(current.get()), response);
  }

  @Override
  protected void doPut(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String token = request.getHeader(EditLocks.HEADER);
    send(
        locks
            .forWrite(RESOURCE, token)
            .call(() -> save(request, token != null && !token.isBlank())),
        response);
  }

  private Versioned<Product> save(HttpServletRequest request, boolean holdsLock)
      throws IOException {
    IfMatch condition = holdsLock ? IfMatch.optional(request) : IfMatch.required(request);
    Fields fields = Fields.of(request);
    var changed =
        new Product(fields.text("name"), fields.amount("price"), fields.number("stock", 0));
    return requireNonNull(
        current.updateAndGet(
            old -> {
              condition.requireMatch(old.version());
              return new Versioned<>(changed, Long.toString(Long.parseLong(old.version()) + 1));
            }));
  }

  private static void send(Versioned<Product> product, HttpServletResponse response)
      throws IOException {
    response.setHeader("ETag", product.etag());
    response.setHeader("Cache-Control", "no-cache");
    Responses.json(response, 200, product.value());
  }
}
