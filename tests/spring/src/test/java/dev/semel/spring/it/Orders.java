package dev.semel.spring.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Attempt;
import dev.semel.concurrency.IfMatch;
import dev.semel.rig.Io;
import dev.semel.spring.Idempotent;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** Handlers of every kind. Those under {@code /api} are written with no thought of the guard. */
@RestController
class Orders {
  record Order(@jakarta.validation.constraints.Positive int amount) {}

  @Autowired App.Runs runs;

  @RequestMapping({"/api/orders", "/open"})
  ResponseEntity<String> order() {
    return ResponseEntity.status(201).body(runs.next());
  }

  @PostMapping("/api/future")
  CompletableFuture<String> future() {
    return CompletableFuture.supplyAsync(runs::next);
  }

  @PostMapping("/api/deferred")
  DeferredResult<String> deferred() {
    var result = new DeferredResult<String>();
    new Thread(() -> result.setResult(runs.next())).start();
    return result;
  }

  @PostMapping("/api/stream")
  StreamingResponseBody stream() {
    return out -> {
      out.write(runs.next().getBytes(UTF_8));
      out.flush();
      out.write(" and more".getBytes(UTF_8));
    };
  }

  @PostMapping("/api/events")
  SseEmitter events() {
    var emitter = new SseEmitter();
    new Thread(
            () ->
                Io.get(
                    () -> {
                      emitter.send(runs.next());
                      emitter.send("end");
                      emitter.complete();
                      return true;
                    }))
        .start();
    return emitter;
  }

  @PostMapping("/api/advised")
  String advised() {
    throw new NoSuchElementException(runs.next());
  }

  @PostMapping("/api/advised-later")
  CompletableFuture<String> advisedLater() {
    return CompletableFuture.supplyAsync(this::advised);
  }

  @PostMapping("/api/throws")
  String fails() {
    throw new IllegalStateException(runs.next());
  }

  @PostMapping("/api/valid")
  String valid(@jakarta.validation.Valid @RequestBody Order order) {
    return runs.next();
  }

  @PostMapping("/api/thread")
  String thread() {
    return runs.next() + " " + Thread.currentThread();
  }

  @Idempotent(missingKey = "pass")
  @PostMapping("/api/attempt")
  String attempt(Attempt attempt, Optional<Attempt> real) {
    return attempt.key() + " " + real.isPresent();
  }

  @PostMapping("/attempt")
  boolean unguarded(Optional<Attempt> attempt) {
    return attempt.isPresent();
  }

  @Idempotent(missingKey = "reject", duplicate = "${duplicates:reject}")
  @PostMapping("/api/strict/{id:\\d+}")
  String strict(@PathVariable int id) {
    return runs.next();
  }

  @PostMapping("/api/strict/{id:[a-z]+}/other")
  String neighbour() {
    return runs.next();
  }

  @Idempotent
  @PutMapping("/accounts/{id}")
  String put(@RequestParam String name) {
    return runs.next() + " " + name;
  }

  @PutMapping("/conditional")
  void conditional(IfMatch condition) {}

  @RestControllerAdvice
  static class Errors {
    @ExceptionHandler
    ResponseEntity<String> missing(NoSuchElementException e) {
      return ResponseEntity.status(404).body(e.getMessage());
    }
  }

  @RestController
  @Idempotent(header = "X-Delivery")
  static class Hooks {
    @Autowired App.Runs runs;

    @RequestMapping("/hooks")
    String any() {
      return runs.next();
    }

    @Idempotent(keySpace = "bank")
    @PostMapping("/hooks/spaced")
    String spaced() {
      return runs.next();
    }

    @Idempotent(missingKey = "reject")
    @PostMapping("/hooks/strict")
    String strict() {
      return runs.next();
    }
  }
}
