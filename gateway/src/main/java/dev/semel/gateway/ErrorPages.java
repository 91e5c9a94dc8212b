package dev.semel.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.delivery.RareLog;
import org.slf4j.LoggerFactory;
import org.springframework.boot.web.reactive.error.ErrorWebExceptionHandler;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.util.HtmlUtils;
import reactor.core.publisher.Mono;
import reactor.netty.channel.AbortedException;

/** Says what happened in place of Spring's error page: to a browser as a page, and else as text. */
final class ErrorPages implements ErrorWebExceptionHandler, Ordered {
  private static final String PAGE =
      """
      <!doctype html>
      <html lang="en">
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta name="color-scheme" content="light dark">
      <title>%1$s</title>
      <body style="font: 1.1rem/1.5 system-ui, sans-serif; max-width: 36rem; margin: 4rem auto; padding: 0 1rem">
      <h1>%1$s</h1>
      <p>%2$s</p>
      """;

  private final RareLog failures = new RareLog(LoggerFactory.getLogger(ErrorPages.class));

  /** The place of Spring's own. */
  @Override
  public int getOrder() {
    return -1;
  }

  @Override
  public Mono<Void> handle(ServerWebExchange exchange, Throwable failure) {
    OutOfMemory.exitOn(failure);
    if (exchange.getResponse().isCommitted()) {
      return Mono.error(failure);
    }
    // The client has gone in mid-upload. The upstream's failures come here with a status.
    if (failure instanceof AbortedException) {
      exchange.getResponse().setStatusCode(HttpStatus.BAD_REQUEST);
      return Mono.empty();
    }
    if (failure instanceof ResponseStatusException named) {
      exchange.getResponse().getHeaders().putAll(named.getHeaders());
      return send(
          exchange, named.getStatusCode().value(), requireNonNullElse(named.getReason(), ""));
    }
    failures.warn(() -> "A request failed in the gateway", failure);
    return send(exchange, 500, "The request failed. Check its result before you send it again.");
  }

  private static Mono<Void> send(ServerWebExchange exchange, int status, String words) {
    HttpStatus known = HttpStatus.resolve(status);
    String title = known == null ? "Error " + status : status + " " + known.getReasonPhrase();
    HttpHeaders asked = exchange.getRequest().getHeaders();
    boolean browser =
        "navigate".equalsIgnoreCase(asked.getFirst("Sec-Fetch-Mode"))
            || String.valueOf(asked.getFirst(HttpHeaders.ACCEPT)).startsWith("text/html");
    byte[] body =
        (browser ? PAGE.formatted(title, HtmlUtils.htmlEscape(words)) : title + "\n" + words + "\n")
            .getBytes(UTF_8);

    ServerHttpResponse response = exchange.getResponse();
    response.setRawStatusCode(status);
    HttpHeaders headers = response.getHeaders();
    headers.set(
        HttpHeaders.CONTENT_TYPE, (browser ? "text/html" : "text/plain") + ";charset=utf-8");
    headers.set("X-Content-Type-Options", "nosniff");
    headers.setCacheControl("no-store");
    headers.setContentLength(body.length);
    if (status == 503) {
      headers.set(HttpHeaders.RETRY_AFTER, "1");
    }
    return response.writeWith(Mono.just(response.bufferFactory().wrap(body)));
  }
}
