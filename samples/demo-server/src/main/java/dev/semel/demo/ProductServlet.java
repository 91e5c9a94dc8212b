package dev.semel.demo;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.semel.Attempt;
import dev.semel.concurrency.EditLocks;
import dev.semel.concurrency.IfMatch;
import dev.semel.concurrency.RefusalException;
import dev.semel.concurrency.Versioned;
import dev.semel.servlet.IdempotencyFilter;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Products that an editor may change by naming the version or by holding the edit lock. There is
 * {@code /products/1}, and one for each visit to the page.
 */
final class ProductServlet extends HttpServlet {
  private static final Pattern PATH = Pattern.compile("/(1|visit-[\\w-]{1,40})(/edit-lock)?");
  private static final Versioned<Product> UNCHANGED =
      new Versioned<>(new Product("Coffee", BigDecimal.valueOf(1200), 10), "1");

  /** Refusals that pass. Nothing has been saved then, so the same key may try again. */
  private static final Set<Integer> BEFORE_ANY_WRITE = Set.of(423, 428, 503);

  record Product(String name, BigDecimal price, long stock) {}

  private final Map<String, Versioned<Product>> changed = new ConcurrentHashMap<>();
  private final EditLocks locks;

  ProductServlet(EditLocks locks) {
    this.locks = locks;
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    Matcher path = PATH.matcher(String.valueOf(request.getPathInfo()));
    try {
      if (!path.matches()) {
        Responses.problem(response, 404, "not-found", "Not found", "Try /products/1.");
      } else if (path.group(2) != null) {
        locks.serve("product:" + path.group(1), request, response);
      } else {
        super.service(request, response);
      }
    } catch (RefusalException e) {
      if (BEFORE_ANY_WRITE.contains(e.problem().status())) {
        IdempotencyFilter.attempt(request).ifPresent(Attempt::release);
      }
      e.send(request, response);
    } catch (Fields.Invalid e) {
      Responses.invalid(request, response, e);
    }
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    send(changed.getOrDefault(id(request), UNCHANGED), response);
  }

  @Override
  protected void doPut(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String token = request.getHeader(EditLocks.HEADER);
    send(
        locks
            .forWrite("product:" + id(request), token)
            .call(() -> save(request, token != null && !token.isBlank())),
        response);
  }

  private Versioned<Product> save(HttpServletRequest request, boolean holdsLock)
      throws IOException {
    IfMatch condition = holdsLock ? IfMatch.optional(request) : IfMatch.required(request);
    Fields fields = Fields.of(request);
    var product =
        new Product(fields.text("name"), fields.amount("price"), fields.number("stock", 0));
    return requireNonNull(
        changed.compute(
            id(request),
            (id, old) -> {
              String version = requireNonNullElse(old, UNCHANGED).version();
              condition.requireMatch(version);
              return new Versioned<>(product, Long.toString(Long.parseLong(version) + 1));
            }));
  }

  private static String id(HttpServletRequest request) {
    return request.getPathInfo().substring(1);
  }

  private static void send(Versioned<Product> product, HttpServletResponse response)
      throws IOException {
    response.setHeader("ETag", product.etag());
    response.setHeader("Cache-Control", "no-cache");
    Responses.json(response, 200, product.value());
  }
}
