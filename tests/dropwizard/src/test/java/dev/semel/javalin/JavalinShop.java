package dev.semel.javalin;

import dev.semel.resttests.Controls;
import dev.semel.resttests.Decorations;
import dev.semel.resttests.Ledger;
import dev.semel.resttests.Shop;
import dev.semel.servlet.IdempotencyFilter;
import io.javalin.Javalin;
import io.javalin.config.SizeUnit;
import io.javalin.http.Handler;
import jakarta.servlet.DispatcherType;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * A Javalin application whose handlers are guarded by the servlet filter at /on, and not at /off.
 */
public final class JavalinShop {
  private static final Map<String, Handler> HANDLERS =
      Map.of(
          "json",
          context ->
              context
                  .status(201)
                  .header("X-Tag", "a")
                  .contentType("application/json")
                  .result(context.body()),
          "form",
          context -> context.result(context.formParam("account") + " " + context.queryParam("q")),
          "upload",
          context ->
              context.result(
                  context.formParam("account")
                      + " "
                      + context.uploadedFile("file").filename()
                      + " "
                      + context.uploadedFile("file").content().readAllBytes().length),
          "raw",
          context -> context.result("bytes " + context.bodyAsBytes().length),
          "future",
          context ->
              context.future(
                  () -> CompletableFuture.supplyAsync(() -> "paid").thenAccept(context::result)),
          "slow",
          context ->
              context.async(
                  task -> {
                    task.timeout = 50;
                    task.onTimeout(late -> late.status(429));
                  },
                  () -> Ledger.gate("held-" + context.header(Shop.ID)).join()),
          "redirect",
          context -> context.redirect("/done"),
          "throws",
          context -> {
            throw new Decorations.BankException(409);
          });

  private JavalinShop() {}

  /** The arguments are the port and the store. */
  public static void main(String[] arguments) {
    start(Integer.parseInt(arguments[0]), arguments[1]);
  }

  static Javalin start(int port, String store) {
    var filter = IdempotencyFilter.builder().store(store).lease(Duration.ofSeconds(2)).build();
    var controls = new Controls();
    return Javalin.create(
            config -> {
              config.jetty.multipartConfig.maxFileSize(1, SizeUnit.MB);
              config.jetty.modifyServletContextHandler(
                  servlets ->
                      servlets
                          .addFilter(filter, "/on/*", EnumSet.of(DispatcherType.REQUEST))
                          .setAsyncSupported(true));
              config.routes.exception(
                  Decorations.BankException.class,
                  (e, context) -> context.status(409).result("the bank failed"));
              config.routes.get(
                  "/controls/runs/{id}",
                  context -> context.result(controls.runs(context.pathParam("id"))));
              config.routes.post(
                  "/{side}/{name}",
                  context -> {
                    Ledger.count(context.header(Shop.ID));
                    Ledger.gate(context.header(Shop.ID)).join();
                    HANDLERS.get(context.pathParam("name")).handle(context);
                  });
            })
        .start("127.0.0.1", port);
  }
}
