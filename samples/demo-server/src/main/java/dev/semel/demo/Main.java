package dev.semel.demo;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.concurrency.EditLocks;
import dev.semel.concurrency.Locks;
import dev.semel.internal.engine.Stores;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.Settings;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.servlet.IdempotencyFilterBuilder;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.apache.catalina.LifecycleException;

/** Starts the demo server, or says in one line why it cannot. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) throws LifecycleException {
    // Or JDK 24 and later print four lines of warning about the Redis client.
    System.setProperty("io.netty.noUnsafe", "true");
    try {
      Flags flags = Flags.parse(arguments);
      if (flags.help()) {
        System.out.print(Flags.usage());
        return;
      }
      start(flags);
    } catch (IllegalArgumentException e) {
      System.err.println(String.valueOf(e.getMessage()).replaceAll("\\p{Cntrl}", " "));
      System.exit(2);
    }
  }

  private static void start(Flags flags) throws LifecycleException {
    IdempotencyFilterBuilder guard =
        IdempotencyFilter.builder()
            .excludePaths("/unguarded/**", "/orders/**")
            .hashWindow(Duration.ofMinutes(1))
            .route("payments", route -> route.paths("/payments").missingKey("reject"))
            .route("products", route -> route.paths("/products/**").methods("POST", "PUT"))
            .route("publications", route -> route.paths("/publications").duplicate("reject"))
            .route(
                "users",
                route ->
                    route
                        .paths("/users")
                        .keyFields("cpf")
                        .scope("global")
                        .compare("key")
                        .duplicate("reject")
                        .missingKey("reject"));
    flags.settings().forEach(guard::set);

    var server = new WebServer(flags.host(), flags.port());
    var config = new Config();
    flags.settings().forEach(config::set);
    Store store = reachableStore(config);
    var payments = new PaymentsServlet();
    var orders = new OrdersServlet(new Checkout(store, config.get(Settings.NAMESPACE), payments));
    server.start(
        guard.store(store).build(),
        store,
        Map.of(
            "/payments/*",
            payments,
            "/unguarded/payments",
            payments,
            "/orders/*",
            orders,
            "/unguarded/orders",
            orders,
            "/products/*",
            new ProductServlet(
                EditLocks.on(
                    store, Locks.on(store).namespace(config.get(Settings.NAMESPACE)).build())),
            "/publications",
            new CollectionServlet(
                fields -> Map.of("title", fields.text("title"), "content", fields.text("content"))),
            "/users",
            new CollectionServlet(
                fields ->
                    Map.of(
                        "name",
                        fields.text("name"),
                        "age",
                        fields.number("age", 0),
                        "cpf",
                        fields.text("cpf"))),
            "/",
            new PageServlet()));

    System.out.printf(
        """
        Semel's demo is at %1$s/
        Send this twice, and be charged once:

          curl -i %1$s/payments -H 'Idempotency-Key: order-1' -H 'Content-Type: application/json' -d '{"amount":1200,"currency":"USD"}'

        """,
        server.url());
    server.await();
  }

  /**
   * An application would start without its store and answer 503, but here that is a typing slip.
   */
  private static Store reachableStore(Config config) {
    Store store = Stores.open(config);
    try {
      store.check(config.get(Settings.NAMESPACE)).orTimeout(8, SECONDS).join();
      return store;
    } catch (CompletionException e) {
      String reason =
          e.getCause() instanceof StoreException failure
              ? failure.getMessage()
              : store + " does not answer";
      throw new IllegalArgumentException("Cannot use the store: " + reason + ". Check --store.", e);
    }
  }
}
