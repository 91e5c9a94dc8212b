package dev.semel.spring.internal.webflux;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.content.HeaderValue;
import java.net.URLEncoder;
import java.nio.charset.Charset;
import java.util.stream.Collectors;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebExchangeDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The form or the parts that a filter in front supplies in place of the client's. The handler must
 * get those, and not a new reading of the body.
 */
final class SuppliedForms {
  private SuppliedForms() {}

  /**
   * The server's own exchange gives the same {@code Mono} each time, so another one is a filter's.
   */
  static boolean in(ServerWebExchange exchange, HeaderValue type) {
    ServerWebExchange own = innermost(exchange);
    return type.isForm()
        ? !exchange.getFormData().equals(own.getFormData())
        : type.isMultipartForm() && !exchange.getMultipartData().equals(own.getMultipartData());
  }

  /**
   * Has the server parse the body, as the filter may build on that, and could not once Semel has
   * read it.
   */
  static Mono<Void> parse(ServerWebExchange exchange, HeaderValue type) {
    return (type.isForm() ? exchange.getFormData().then() : exchange.getMultipartData().then())
        .onErrorComplete();
  }

  /**
   * The client's form as a body again, for a handler that reads the body which the parsing has used
   * up.
   */
  static Flux<DataBuffer> asBody(ServerWebExchange exchange, Charset charset) {
    return innermost(exchange)
        .getFormData()
        .map(
            form ->
                form.entrySet().stream()
                    .flatMap(
                        field ->
                            field.getValue().stream()
                                .map(
                                    value ->
                                        URLEncoder.encode(field.getKey(), charset)
                                            + (value == null
                                                ? ""
                                                : "=" + URLEncoder.encode(value, charset))))
                    .collect(Collectors.joining("&")))
        .map(text -> exchange.getResponse().bufferFactory().wrap(text.getBytes(UTF_8)))
        .flux();
  }

  private static ServerWebExchange innermost(ServerWebExchange exchange) {
    return exchange instanceof ServerWebExchangeDecorator decorator
        ? innermost(decorator.getDelegate())
        : exchange;
  }
}
