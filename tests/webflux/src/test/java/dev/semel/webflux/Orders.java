package dev.semel.webflux;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Attempt;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Positive;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.MDC;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseCookie;
import org.springframework.http.ResponseEntity;
import org.springframework.http.codec.multipart.FilePart;
import org.springframework.http.codec.multipart.PartEvent;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.util.DigestUtils;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RequestPart;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.bind.support.WebExchangeBindException;
import org.springframework.web.method.annotation.HandlerMethodValidationException;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebInputException;
import org.springframework.web.server.WebSession;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Handlers of every shape, each under a guarded path and a bare one. */
@RestController
@CrossOrigin(
    origins = {"https://shop.example", "https://other.example"},
    exposedHeaders = "X-Run")
@RequestMapping({"/api", "/bare"})
class Orders {
  record Payment(@Positive int amount, String currency) {}

  record Basket(String name, List<String> item) {}

  static final class OutOfStock extends RuntimeException {
    OutOfStock(String message) {
      super(message);
    }
  }

  @ResponseStatus(code = HttpStatus.GONE, reason = "withdrawn")
  static final class Withdrawn extends RuntimeException {}

  static final class Declined extends RuntimeException {}

  @RestControllerAdvice
  static class Advice {
    @ExceptionHandler
    ResponseEntity<String> declined(Declined failure) {
      return ResponseEntity.status(402).body("declined");
    }

    /** As an application does that gives these a shape of its own. */
    @ExceptionHandler({
      WebExchangeBindException.class,
      HandlerMethodValidationException.class,
      jakarta.validation.ConstraintViolationException.class
    })
    ResponseEntity<String> invalid() {
      return ResponseEntity.badRequest().body("invalid");
    }

    @ExceptionHandler
    ResponseEntity<String> denied(AccessDeniedException denial, ServerWebExchange exchange) {
      if (exchange.getRequest().getHeaders().getFirst("X-Advise") == null) {
        throw denial;
      }
      return ResponseEntity.status(403).body("denied");
    }
  }

  final AtomicInteger cancelled = new AtomicInteger();
  private final App.Runs runs;

  Orders(App.Runs runs) {
    this.runs = runs;
  }

  @PostMapping(path = "/json", consumes = "application/json")
  ResponseEntity<Map<String, Object>> json(@Valid @RequestBody Payment payment) {
    return ResponseEntity.created(URI.create("/orders/1"))
        .body(new TreeMap<>(Map.of("run", runs.next(), "payment", payment)));
  }

  @PostMapping({"/object", "/fields/{kind}"})
  Map<String, String> object() {
    return Map.of("run", runs.next());
  }

  @PostMapping("/count")
  String count(@RequestParam @Positive int count) {
    return runs.next() + count;
  }

  @PostMapping("/lazy")
  Mono<String> lazy(@Valid @RequestBody Mono<Payment> payment) {
    String run = runs.next();
    return payment.map(read -> run + read);
  }

  @PostMapping("/raw")
  Mono<String> raw(ServerHttpRequest request) {
    return md5(request.getBody()).map(digest -> runs.next() + " " + digest);
  }

  @PostMapping({"/form", "/csrf"})
  String form(@ModelAttribute Basket basket) {
    return runs.next() + basket;
  }

  @PostMapping("/upload")
  Mono<String> upload(@RequestPart FilePart file, @RequestPart String note) {
    return md5(file.content())
        .map(digest -> String.join(" ", runs.next(), file.filename(), note, digest));
  }

  @PostMapping("/part-events")
  Mono<String> partEvents(@RequestBody Flux<PartEvent> events) {
    return md5(events.map(PartEvent::content)).map(digest -> runs.next() + " " + digest);
  }

  @PostMapping("/void")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void nothing() {
    runs.next();
  }

  @PostMapping("/empty")
  Mono<String> empty() {
    return Mono.fromRunnable(runs::next);
  }

  @PostMapping("/redirect")
  Mono<Void> redirect(ServerHttpResponse response) {
    response.setStatusCode(HttpStatus.SEE_OTHER);
    response.getHeaders().set("X-Run", runs.next());
    response.getHeaders().setLocation(URI.create("/orders/1"));
    return response.setComplete();
  }

  @PostMapping("/headers")
  Mono<String> headers(ServerHttpResponse response, @RequestParam(required = false) String fail) {
    response.getHeaders().add("Link", "</a>");
    response.getHeaders().add("Link", "</b>");
    response.getHeaders().set("X-Front", "handler");
    response.addCookie(ResponseCookie.from("basket", "1").build());
    response.beforeCommit(
        () -> Mono.fromRunnable(() -> response.getHeaders().set("X-Late", "yes")));
    String run = runs.next();
    return fail == null
        ? Mono.just(run)
        : Mono.error(new ResponseStatusException(HttpStatus.PAYMENT_REQUIRED, run));
  }

  @PostMapping("/session")
  String session(WebSession session) {
    session.getAttributes().put("seen", true);
    return runs.next();
  }

  @PostMapping("/tagged")
  Mono<String> tagged(ServerWebExchange exchange) {
    String run = runs.next();
    return exchange.checkNotModified("\"v2\"") ? Mono.empty() : Mono.just(run);
  }

  @PostMapping("/text")
  String text(@RequestParam int size) {
    return runs.next().substring(0, 3) + "x".repeat(size);
  }

  @PostMapping("/resource")
  ResponseEntity<Resource> resource() {
    return ResponseEntity.ok()
        .contentType(MediaType.APPLICATION_PDF)
        .body(new ByteArrayResource(runs.next().getBytes(UTF_8)));
  }

  @PostMapping("/many")
  Flux<Map<String, String>> many(@RequestParam(defaultValue = "3") int count) {
    String run = runs.next();
    return Flux.range(0, count).map(i -> Map.of("piece", run + " of " + i));
  }

  @PostMapping("/breaks")
  Flux<String> breaks() {
    return Flux.just(runs.next())
        .concatWith(
            Mono.delay(Duration.ofMillis(20))
                .then(Mono.error(new IllegalStateException("midway"))));
  }

  @PostMapping("/throws/{kind}/{gate}")
  Mono<String> fails(
      @PathVariable String kind, @PathVariable String gate, Optional<Attempt> attempt) {
    String run = runs.next();
    if (kind.equals("released")) {
      attempt.ifPresent(Attempt::release);
    }
    return runs.gate(gate)
        .then(
            Mono.fromSupplier(
                () -> {
                  throw switch (kind) {
                    case "status" ->
                        new ResponseStatusException(
                            HttpStatus.PAYMENT_REQUIRED, "no funds in " + run);
                    case "input" -> new ServerWebInputException(run);
                    case "busy" -> new ResponseStatusException(HttpStatus.TOO_MANY_REQUESTS);
                    case "annotated" -> new Withdrawn();
                    case "advised" -> new Declined();
                    case "stock" -> new OutOfStock(run);
                    case "reset" ->
                        new UncheckedIOException(new IOException("Connection reset by peer"));
                    case "fatal" -> throw new NoClassDefFoundError("Missing");
                    default -> new IllegalStateException("failed in " + run);
                  };
                }));
  }

  @PostMapping({"/slow/{gate}", "/patient/{gate}", "/brief/{gate}"})
  Mono<String> slow(@PathVariable String gate, ServerHttpRequest request) {
    String run = runs.next();
    return runs.gate(gate)
        .then(md5(request.getBody()))
        .map(digest -> run + " is done")
        .doOnCancel(cancelled::incrementAndGet);
  }

  @PostMapping("/stream/{gate}")
  Flux<String> stream(@PathVariable String gate) {
    return Flux.just(runs.next())
        .concatWith(runs.gate(gate).thenMany(Flux.just("second", "third")));
  }

  @PostMapping(path = "/events/{gate}", produces = "text/event-stream")
  Flux<String> events(@PathVariable String gate) {
    return stream(gate);
  }

  @PostMapping(path = "/endless", produces = "text/event-stream")
  Flux<String> endless() {
    runs.next();
    return Flux.<String>generate(events -> events.next("x".repeat(8000)))
        .subscribeOn(Schedulers.parallel())
        .doOnCancel(cancelled::incrementAndGet);
  }

  @PostMapping("/attempt")
  Mono<String> attempt(Optional<Attempt> optional) {
    runs.next();
    return Mono.delay(Duration.ofMillis(1))
        .map(
            tick ->
                optional
                    .map(
                        attempt ->
                            attempt.key()
                                + " "
                                + attempt.reference().equals(MDC.get("semel.reference")))
                    .orElse("unguarded"));
  }

  private static Mono<String> md5(Flux<DataBuffer> content) {
    return content
        .collect(
            ByteArrayOutputStream::new,
            (all, buffer) -> {
              var bytes = new byte[buffer.readableByteCount()];
              DataBufferUtils.release(buffer.read(bytes));
              all.writeBytes(bytes);
            })
        .map(all -> DigestUtils.md5DigestAsHex(all.toByteArray()));
  }
}
