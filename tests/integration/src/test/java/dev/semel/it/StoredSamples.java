package dev.semel.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Attempt;
import dev.semel.Operation;
import dev.semel.ResumableOperation;
import dev.semel.ResumeContext;
import dev.semel.Semel;
import dev.semel.Steps;
import dev.semel.rig.Http;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.servlet.IdempotencyFilterBuilder;
import dev.semel.store.Store;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The application whose records {@code format-2.json} holds. {@link StoredSamplesWriter} has run it
 * with a broken provider, and {@link StoredFormat2Test} runs it with one that works. Its settings,
 * requests, types and step names must stay as they are.
 */
final class StoredSamples {
  static final Order ORDER =
      new Order("o-1 São 😀", new BigDecimal("12.50"), List.of("A", "B"), null);

  /** The work that has been done: a step's name, its key, and what it saw. */
  final List<String> done = new CopyOnWriteArrayList<>();

  /** The step at which the provider is down. */
  volatile String broken = "";

  private final ThreadLocal<String> tenant = new ThreadLocal<>();
  private final Store store;
  private final boolean inDatabase;
  private final Map<String, String> settings;

  record Order(String id, BigDecimal amount, List<String> lines, String coupon) {}

  record Receipt(String charge, long cents, String note) {}

  static final class Declined extends RuntimeException {
    Declined(String message) {
      super(message);
    }
  }

  /** With and without encryption, each in a namespace of its own. */
  StoredSamples(Store store, String kind, boolean encrypted) {
    this.store = store;
    inDatabase = !kind.equals("redis");
    settings =
        Map.of(
            "namespace", encrypted ? "sealed" : "open",
            "encryption-keys", encrypted ? "AAECAwQFBgcICQoLDA0ODw==" : "",
            "retention", "3650d",
            "unsettled-retention", "3650d",
            "lease", "1h",
            "shutdown-wait", "0s");
  }

  String namespace() {
    return settings.get("namespace");
  }

  IdempotencyFilterBuilder filter() {
    IdempotencyFilterBuilder filter =
        Site.settings(
                "sweep-interval=1h",
                "routes.refunds.paths=/refunds",
                "routes.refunds.key-fields=/id",
                "routes.refunds.scope=global",
                "routes.hooks.paths=/orders/hooks",
                "routes.hooks.key-space=hooks",
                "routes.steps.paths=/orders/steps",
                "routes.steps.unknown-outcome=resume",
                "routes.ledger.paths=/orders/ledger",
                "routes.ledger.transactional=" + inDatabase)
            .store(store);
    settings.forEach(filter::set);
    return filter;
  }

  static Http request(int port, String key) {
    return Http.post(port, "/orders")
        .key(key)
        .header("X-User", "ann")
        .json("{\"name\":\"São 😀\",\"text\":\"" + "the same words ".repeat(20) + "\"}");
  }

  /** A principal with no name of its own, whose text changes. */
  static Http aliased(int port, String printed) {
    return request(port, "aliased")
        .header("X-User")
        .header("X-Printed", "shop.User@" + printed)
        .header("Authorization", "Bearer t");
  }

  static Http refund(int port) {
    return Http.post(port, "/refunds").json("{\"id\":12}");
  }

  /** Does what the key says. */
  Handler handler() {
    return (request, response) -> {
      Attempt attempt = IdempotencyFilter.attempt(request).orElseThrow();
      String body = new String(request.getInputStream().readAllBytes(), UTF_8);
      response.setStatus(201);
      switch (attempt.key()) {
        case "thrown", "resolved" -> throw new IOException("the provider is down");
        case "declared" -> attempt.declareUnknown();
        case "advised" -> {
          request.setAttribute(
              "org.springframework.web.servlet.DispatcherServlet.EXCEPTION", new IOException());
          response.setStatus(502);
        }
        case "steps" -> body = transfer(ORDER, attempt).toString();
        default -> {}
      }
      response.setHeader("Location", "/orders/7");
      response.setContentType("text/plain;charset=UTF-8");
      response.getWriter().print(attempt.key() + ": " + body);
    };
  }

  Semel operations(String sweepInterval) {
    var builder =
        Semel.builder()
            .store(store)
            .set("sweep-interval", sweepInterval)
            .set("resume-pause", "1ms")
            .resumeContext(
                new ResumeContext() {
                  @Override
                  public Map<String, String> capture() {
                    return Map.of("tenant", "north");
                  }

                  @Override
                  public AutoCloseable restore(Map<String, String> captured) {
                    tenant.set(captured.get("tenant"));
                    return tenant::remove;
                  }
                });
    settings.forEach(builder::set);
    return builder.build();
  }

  static Operation<Receipt> charge(Semel node) {
    return node.operation("charge", Receipt.class);
  }

  ResumableOperation<Order, Receipt> transfers(Semel node) {
    return node.resumable("transfer", Order.class, Receipt.class, this::transfer)
        .failingOn(Declined.class);
  }

  private Receipt transfer(Order order, Attempt attempt) {
    Steps steps = attempt.steps();
    long row =
        inDatabase
            ? steps.inTransaction("open", Long.class, connection -> work("open", "", 7L))
            : steps.idempotent("open", Long.class, key -> work("open", "", 7L));
    if (attempt.key().equals("declined")) {
      throw new Declined("no funds");
    }
    String bonus;
    try {
      bonus = steps.idempotent("bonus", String.class, key -> refuseBonus());
    } catch (IllegalArgumentException givenUp) {
      bonus = givenUp.getMessage();
    }
    Receipt receipt =
        steps.atMostOnce(
            "charge", Receipt.class, key -> work("charge", key, new Receipt("ch_1", 1250, null)));
    String seen = order + " " + tenant.get();
    // The fixtures get older than any provider's memory of a key.
    steps
        .keyKeptFor(Duration.ofDays(36_500))
        .idempotent("ship", key -> work("ship", key + " " + seen, true));
    return new Receipt(receipt.charge(), receipt.cents(), row + " " + bonus);
  }

  private String refuseBonus() {
    done.add("bonus");
    throw new IllegalArgumentException("no bonus");
  }

  private <T> T work(String step, String detail, T result) {
    done.add((step + " " + detail).strip());
    if (broken.equals(step)) {
      throw new IllegalStateException("the provider is down");
    }
    return result;
  }
}
