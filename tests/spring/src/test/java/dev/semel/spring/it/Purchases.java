package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.catchThrowable;

import dev.semel.Attempt;
import dev.semel.Steps;
import dev.semel.spring.Idempotent;
import dev.semel.spring.RunOnce;
import dev.semel.spring.ledger.Account;
import dev.semel.spring.ledger.Accounts;
import dev.semel.spring.ledger.Ledger;
import dev.semel.spring.test.AutoConfigureSemel;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Import;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Purchases that debit an account under JPA and charge a card, and can be refused after both. */
@AutoConfigureSemel
@Import({
  Ledger.class,
  Ledger.Carried.class,
  Purchases.Api.class,
  Purchases.Checkout.class,
  Purchases.Outside.class
})
class Purchases {
  /** How the purchase ends is in {@code item}. */
  record Command(String item, int cents, Instant at) {}

  record Booking(OffsetDateTime at, ZonedDateTime due, BigDecimal amount) {}

  static class SoldOut extends RuntimeException {
    SoldOut(String message) {
      super(message);
    }
  }

  /** No constructor can make it again from its message. */
  static class OverLimit extends RuntimeException {
    final int limit;

    OverLimit(int limit) {
      super("The limit is " + limit);
      this.limit = limit;
    }
  }

  /** It is missing from {@code failOn}, and so is the next. */
  static class NoFunds extends RuntimeException {}

  @ResponseStatus(HttpStatus.PAYMENT_REQUIRED)
  static class Annotated extends RuntimeException {}

  /** The provider, which honours keys. */
  static class Outside {
    final List<String> effects = new CopyOnWriteArrayList<>();
    final Set<String> down = ConcurrentHashMap.newKeySet();
    private final Map<String, String> byKey = new ConcurrentHashMap<>();

    String call(String what, String key) {
      if (down.contains(what)) {
        throw new IllegalStateException(what + " is down");
      }
      return byKey.computeIfAbsent(
          key,
          any -> {
            effects.add(what);
            return what;
          });
    }
  }

  static class Checkout {
    @Autowired Accounts accounts;
    @Autowired Outside outside;

    @RunOnce(
        name = "purchase",
        key = "#id",
        scope = "global",
        unknownOutcome = "resume",
        failOn = {SoldOut.class, OverLimit.class})
    public String run(String id, Command command, Attempt attempt) {
      return buy(command, attempt.steps());
    }

    public String buy(Command command, Steps steps) {
      steps.inTransaction("debit", connection -> debit(command));
      steps.undoInTransaction("credit", connection -> account().balance += command.cents());
      String charge = steps.idempotent("charge", String.class, key -> outside.call("charge", key));
      steps.undo("refund", key -> outside.call("refund", key));
      steps.inTransaction(
          "reserve",
          connection -> {
            account().iban = "reserved";
            switch (command.item()) {
              case "sold-out" -> throw new SoldOut("None left");
              case "over-limit" -> throw new OverLimit(20);
              default -> {}
            }
          });
      return charge;
    }

    @RunOnce(name = "book", key = "#id", scope = "global", unknownOutcome = "resume")
    public Booking book(String id, Booking given, Attempt attempt) {
      Booking quoted = attempt.steps().idempotent("quote", Booking.class, key -> given);
      attempt.steps().idempotent("book", key -> outside.call(given + " " + quoted, key));
      return quoted;
    }

    @RunOnce(name = "entity", key = "#id", scope = "global", unknownOutcome = "resume")
    public String returnEntity(String id, Attempt attempt) {
      Steps steps = attempt.steps();
      return catchThrowable(
              () ->
                  steps.inTransaction(
                      "load",
                      Account.class,
                      connection -> {
                        outside.call("load", id);
                        return account();
                      }))
          .getMessage();
    }

    private void debit(Command command) {
      account().balance -= command.cents();
      if (account().balance < 0) {
        throw switch (command.item()) {
          case "status" -> new ResponseStatusException(HttpStatus.PAYMENT_REQUIRED);
          case "annotated" -> new Annotated();
          default -> new NoFunds();
        };
      }
    }

    private Account account() {
      return accounts.findById(1).orElseThrow();
    }
  }

  @RestController
  static class Api {
    @Autowired Checkout checkout;

    @Idempotent(unknownOutcome = "delegate")
    @PostMapping("/delegate")
    String delegate(@RequestParam String item, @RequestParam int cents, Attempt attempt) {
      return checkout.run(attempt.derivedKey(), new Command(item, cents, Instant.now()), null);
    }

    @Idempotent(unknownOutcome = "resume")
    @PostMapping("/resume")
    String resume(@RequestParam String item, @RequestParam int cents, Attempt attempt) {
      return delegate(item, cents, attempt);
    }

    @Idempotent(
        unknownOutcome = "resume",
        failOn = {SoldOut.class, OverLimit.class})
    @PostMapping("/own")
    String own(@RequestParam String item, @RequestParam int cents, Attempt attempt) {
      return checkout.buy(new Command(item, cents, Instant.now()), attempt.steps());
    }

    @ExceptionHandler({SoldOut.class, NoFunds.class})
    ResponseEntity<String> refused(Exception refusal) {
      return ResponseEntity.status(402).body(refusal.getMessage());
    }

    @ExceptionHandler
    ResponseEntity<String> overLimit(OverLimit refusal) {
      return ResponseEntity.status(402).body("limit " + refusal.limit);
    }
  }
}
