package dev.semel.spring.internal.webflux;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.ByteWriter;
import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.http.BadRequest;
import dev.semel.internal.http.BodySummary;
import dev.semel.internal.http.Route;
import dev.semel.internal.http.body.Body;
import dev.semel.internal.http.body.BodyBudget;
import dev.semel.internal.http.body.BodyCollector;
import dev.semel.internal.http.body.BodyDigester;
import dev.semel.spring.internal.reactive.Loop;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * A request's body, read so that the handler can still have it. A small one stays in the heap and
 * on the event loop, while the {@link BodyBudget} has room. Any other goes to a file, and whatever
 * touches that runs on a thread that may block.
 */
final class KeptBody implements AutoCloseable {
  private final BodyBudget.Share share = BodyBudget.REQUESTS.share();
  private final Route route;
  private final BodyDigester digester;
  private final Loop loop;

  /** What has arrived and is not with the collector yet. */
  private volatile ByteWriter fresh = new ByteWriter(0);

  private volatile boolean multipart;
  private volatile @Nullable HeaderValue suppliedType;
  private volatile boolean inFile;
  private volatile long limit;
  private volatile @Nullable Body body;
  private @Nullable BodyCollector collector;
  private volatile boolean closed;

  KeptBody(Route route, BodyDigester digester, Loop loop) {
    this.route = route;
    this.digester = digester;
    this.loop = loop;
  }

  /** Reads and digests it. Fails with {@link BadRequest} if it is over its limit. */
  Mono<BodySummary> read(ServerWebExchange exchange) {
    HttpHeaders headers = exchange.getRequest().getHeaders();
    HeaderValue type = HeaderValue.parse(headers.getFirst(HttpHeaders.CONTENT_TYPE));
    multipart = type.isMultipart();
    limit = multipart ? route.maxUpload : route.maxRequest;
    long declared = headers.getContentLength();
    if (declared > limit) {
      return Mono.error(BadRequest.tooLarge(limit));
    }
    if (SuppliedForms.in(exchange, type)) {
      suppliedType = type;
      return SuppliedForms.parse(exchange, type)
          .then(Mono.defer(() -> readBytes(exchange, type, declared)));
    }
    return readBytes(exchange, type, declared);
  }

  /** The type of the request, if a filter in front supplies its form or its parts. */
  @Nullable HeaderValue suppliedType() {
    return suppliedType;
  }

  private Mono<BodySummary> readBytes(ServerWebExchange exchange, HeaderValue type, long declared) {
    return Buffers.copied(exchange.getRequest().getBody())
        // That is how some servers say that the body has had its one reader.
        .onErrorComplete(failure -> failure instanceof IllegalStateException && isEmpty())
        .concatMap(this::add, 0)
        .then(
            Mono.defer(
                () ->
                    wasConsumed(type, declared)
                        ? ParsedBodies.digest(exchange, type, route, digester)
                        : finish(type)));
  }

  boolean isMultipart() {
    return multipart;
  }

  /** False if a filter in front has consumed the body, and the exchange has what it made of it. */
  boolean hasBytes() {
    return body != null;
  }

  /** The body from its start, for any number of readers. */
  Flux<DataBuffer> open(DataBufferFactory buffers) {
    Body whole = requireNonNull(body);
    if (whole.size() == 0) {
      return Flux.empty();
    }
    if (!inFile) {
      return Mono.fromCallable(() -> buffers.wrap(whole.toByteArray().clone())).flux();
    }
    return Buffers.read(whole::open).publishOn(loop.scheduler(), 1).map(buffers::wrap);
  }

  @Override
  public void close() {
    closed = true;
    share.release();
    if (inFile) {
      Schedulers.boundedElastic().schedule(this::closeFile);
    }
  }

  private boolean isEmpty() {
    return !inFile && fresh.size() == 0;
  }

  /** Of unknown length, a form that looks empty may have been parsed. */
  private boolean wasConsumed(HeaderValue type, long declared) {
    return isEmpty() && (declared > 0 || (declared < 0 && (type.isForm() || type.isMultipart())));
  }

  /** Gathers pieces while the budget has room, which also saves a large body many small writes. */
  private Mono<Boolean> add(byte[] bytes) {
    fresh.put(bytes);
    if (fresh.size() <= Body.LARGEST_IN_HEAP && share.grow(bytes.length)) {
      if (closed) {
        share.release();
      }
      return Mono.empty();
    }
    inFile = true;
    return Mono.fromCallable(this::collect).subscribeOn(Schedulers.boundedElastic());
  }

  private Mono<BodySummary> finish(HeaderValue type) {
    Mono<BodySummary> summary = Mono.fromCallable(() -> digest(type));
    return inFile
        ? summary.subscribeOn(Schedulers.boundedElastic()).publishOn(loop.scheduler())
        : summary;
  }

  /** False if it is too late, as the client has hung up. */
  private synchronized boolean collect() throws BadRequest {
    if (closed) {
      return false;
    }
    if (collector == null) {
      collector = inFile ? BodyCollector.toFile(limit) : new BodyCollector(limit);
    }
    collector.append(fresh.array(), fresh.size());
    fresh = new ByteWriter(0);
    if (inFile) {
      share.release();
    }
    return true;
  }

  private synchronized @Nullable BodySummary digest(HeaderValue type)
      throws IOException, BadRequest {
    if (!collect()) {
      return null;
    }
    Body whole = requireNonNull(collector).finish();
    body = whole;
    collector = null;
    return type.isMultipart()
        ? digester.digestUpload(whole, type, route)
        : digester.digest(whole, type, route);
  }

  private synchronized void closeFile() {
    if (collector != null) {
      collector.close();
    }
    Body whole = body;
    if (whole != null) {
      whole.close();
    }
  }
}
