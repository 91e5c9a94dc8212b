package dev.semel.spring.internal.webflux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.content.HeaderValue;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.http.codec.multipart.Part;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.util.MultiValueMap;
import org.springframework.web.filter.reactive.ServerWebExchangeContextFilter;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebExchangeDecorator;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.server.adapter.DefaultServerWebExchange;
import org.springframework.web.server.i18n.AcceptHeaderLocaleContextResolver;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/**
 * An exchange whose body can be read again. The server's exchange reads forms and parts from its
 * own request, which is spent, and sets a 412 on its own response. So a second one does that here.
 */
final class KeptExchange extends ServerWebExchangeDecorator {
  private final KeptBody body;
  private final ServerCodecConfigurer codecs;
  private final ServerHttpRequest request;
  private final ServerHttpResponse response;
  private volatile @Nullable ServerWebExchange second;

  KeptExchange(
      ServerWebExchange original,
      KeptBody body,
      ServerHttpResponse response,
      ServerCodecConfigurer codecs) {
    super(original);
    this.body = body;
    this.codecs = codecs;
    this.response = response;
    request =
        new ServerHttpRequestDecorator(original.getRequest()) {
          @Override
          public Flux<DataBuffer> getBody() {
            if (body.hasBytes()) {
              return body.open(response.bufferFactory());
            }
            HeaderValue supplied = body.suppliedType();
            return supplied != null && supplied.isForm()
                ? SuppliedForms.asBody(original, requireNonNullElse(supplied.charset(), UTF_8))
                : super.getBody();
          }
        };
  }

  /** The same request, with parts of its own, and this response. */
  KeptExchange answeredBy(ServerHttpResponse other) {
    return new KeptExchange(getDelegate(), body, other, codecs);
  }

  /** Uses this exchange, and then deletes the files of the parts that were read through it. */
  Mono<Void> use(Mono<Void> work) {
    if (!body.isMultipart()) {
      return work;
    }
    Mono<Void> cleanUp = Mono.defer(this::deleteParts);
    return work.onErrorResume(failure -> cleanUp.then(Mono.error(failure))).then(cleanUp);
  }

  /** Passes it on. Filters in front may have put their own exchange in the context. */
  Mono<Void> passTo(WebFilterChain chain) {
    return chain
        .filter(this)
        .contextWrite(
            context ->
                replace(
                    replace(context, ServerWebExchange.class),
                    ServerWebExchangeContextFilter.EXCHANGE_CONTEXT_ATTRIBUTE));
  }

  @Override
  public ServerHttpRequest getRequest() {
    return request;
  }

  @Override
  public ServerHttpResponse getResponse() {
    return response;
  }

  @Override
  public Mono<MultiValueMap<String, String>> getFormData() {
    return parsesAgain() ? second().getFormData() : super.getFormData();
  }

  @Override
  public Mono<MultiValueMap<String, Part>> getMultipartData() {
    return parsesAgain() ? second().getMultipartData() : super.getMultipartData();
  }

  @Override
  public boolean isNotModified() {
    ServerWebExchange made = second;
    return made != null && made.isNotModified();
  }

  @Override
  public boolean checkNotModified(Instant lastModified) {
    return second().checkNotModified(lastModified);
  }

  @Override
  public boolean checkNotModified(String etag) {
    return second().checkNotModified(etag);
  }

  @Override
  public boolean checkNotModified(@Nullable String etag, Instant lastModified) {
    return second().checkNotModified(etag, lastModified);
  }

  private boolean parsesAgain() {
    return body.hasBytes() && body.suppliedType() == null;
  }

  private Context replace(Context context, Object key) {
    return context.hasKey(key) ? context.put(key, this) : context;
  }

  private Mono<Void> deleteParts() {
    ServerWebExchange made = second;
    return made == null ? Mono.empty() : made.cleanupMultipart();
  }

  private synchronized ServerWebExchange second() {
    ServerWebExchange made = second;
    if (made == null) {
      made =
          new DefaultServerWebExchange(
              request,
              response,
              unused -> Mono.empty(),
              codecs,
              new AcceptHeaderLocaleContextResolver());
      second = made;
    }
    return made;
  }
}
