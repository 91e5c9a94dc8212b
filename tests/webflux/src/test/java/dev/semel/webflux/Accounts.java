package dev.semel.webflux;

import dev.semel.spring.Idempotent;
import jakarta.validation.ConstraintViolationException;
import jakarta.validation.constraints.Positive;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.http.ResponseEntity;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PostAuthorize;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.validation.annotation.Validated;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Handlers that declare their own routes, behind a proxy that checks rights and arguments. */
@RestController
@Validated
@Idempotent(missingKey = "reject")
@RequestMapping("/accounts")
class Accounts {
  record Transfer(String from) {}

  /** Who may use which account. */
  public static final class Rights {
    final Set<String> granted = ConcurrentHashMap.newKeySet();

    public boolean has(String user, String account) {
      return granted.contains(user + ":" + account);
    }
  }

  static class Vault {
    @PreAuthorize("hasRole('ADMIN')")
    public Mono<String> open() {
      return Mono.just("gold");
    }
  }

  private final App.Runs runs;
  private final Vault vault;

  Accounts(App.Runs runs, Vault vault) {
    this.runs = runs;
    this.vault = vault;
  }

  @PostMapping("/{account}/pay")
  @PreAuthorize("@rights.has(authentication.name, #account)")
  public Mono<String> pay(@PathVariable String account) {
    return Mono.just(runs.next());
  }

  @PostMapping("/transfer")
  @PreAuthorize("@rights.has(authentication.name, #transfer.from())")
  public Flux<String> transfer(@RequestBody Transfer transfer) {
    return Flux.just(runs.next());
  }

  @PostMapping("/vault")
  @PreAuthorize("isAuthenticated()")
  public Mono<String> vault() {
    runs.next();
    return vault.open();
  }

  /** Spring subscribes to this one's result while it calls the method. */
  @PostMapping("/vault/void")
  public Mono<Void> vaultVoid(ServerWebExchange exchange) {
    runs.next();
    return vault.open().then();
  }

  @PostMapping("/vault/entity")
  public ResponseEntity<Mono<String>> vaultEntity() {
    runs.next();
    return ResponseEntity.ok(vault.open());
  }

  @PostMapping("/violates/entity")
  public ResponseEntity<Mono<String>> violatesLater() {
    runs.next();
    return ResponseEntity.ok(Mono.error(new ConstraintViolationException(Set.of())));
  }

  @PostMapping("/afterwards")
  @PostAuthorize("hasRole('ADMIN')")
  public Mono<String> afterwards() {
    return Mono.just(runs.next());
  }

  @PostMapping("/refuses")
  public Mono<String> refuses() {
    runs.next();
    return Mono.error(new AccessDeniedException("Not yours"));
  }

  @PostMapping("/count")
  public String count(@RequestParam @Positive int count) {
    return runs.next();
  }

  @PostMapping("/result")
  public @Positive int result() {
    runs.next();
    return 0;
  }

  @PostMapping("/violates")
  public String violates() {
    runs.next();
    throw new ConstraintViolationException(Set.of());
  }
}
