package dev.semel.spring.internal.webflux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.content.Form;
import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.content.KeyValues;
import dev.semel.internal.content.PartsDigest;
import dev.semel.internal.http.BodySummary;
import dev.semel.internal.http.Route;
import dev.semel.internal.http.body.BodyDigester;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.codec.multipart.Part;
import org.springframework.util.MultiValueMap;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Digests a body that a filter in front has consumed, as Spring Security does for a CSRF token. The
 * exchange keeps a form or the parts, and nothing of any other body.
 */
final class ParsedBodies {
  private ParsedBodies() {}

  static Mono<BodySummary> digest(
      ServerWebExchange exchange, HeaderValue type, Route route, BodyDigester digester) {
    Mono<BodySummary> parsed = Mono.empty();
    if (type.isForm()) {
      boolean mayBeEmpty = exchange.getRequest().getHeaders().getContentLength() < 0;
      parsed =
          exchange
              .getFormData()
              .filter(form -> mayBeEmpty || !form.isEmpty())
              .map(form -> digester.digest(fieldsOf(form), type, route));
    } else if (type.isMultipartForm()) {
      parsed =
          exchange
              .getMultipartData()
              .onErrorComplete()
              .filter(parts -> !parts.isEmpty())
              .flatMap(
                  parts ->
                      Mono.fromCallable(() -> digest(parts, type, route))
                          .subscribeOn(Schedulers.boundedElastic()));
    }
    return parsed.switchIfEmpty(Mono.fromSupplier(() -> digester.unreadable(type, route)));
  }

  private static List<Form.Field> fieldsOf(MultiValueMap<String, String> form) {
    List<Form.Field> fields = new ArrayList<>();
    form.forEach(
        (name, values) ->
            values.forEach(
                value ->
                    fields.add(
                        new Form.Field(
                            name.getBytes(UTF_8), requireNonNullElse(value, "").getBytes(UTF_8)))));
    return fields;
  }

  private static BodySummary digest(
      MultiValueMap<String, Part> parts, HeaderValue type, Route route) throws IOException {
    var keys = new KeyValues();
    var digest = new PartsDigest(type, route.fields, keys);
    for (Part part : parts.values().stream().flatMap(List::stream).toList()) {
      SortedMap<String, String> headers = new TreeMap<>();
      part.headers()
          .forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), values.get(0)));
      try (InputStream content =
          DataBufferUtils.subscriberInputStream(part.content().map(Buffers::peek), 4)) {
        digest.add(part.name(), headers, content);
      }
    }
    return BodySummary.ofValue(type, digest.finish(), keys);
  }
}
