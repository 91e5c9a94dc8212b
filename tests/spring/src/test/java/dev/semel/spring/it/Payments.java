package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.catchThrowable;

import dev.semel.Attempt;
import dev.semel.Steps;
import dev.semel.rig.Database;
import dev.semel.spring.Idempotent;
import dev.semel.spring.RunOnce;
import dev.semel.spring.ledger.Account;
import dev.semel.spring.ledger.Accounts;
import dev.semel.spring.ledger.Ledger;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** The manual's transfer on JPA and JDBC, behind advice that makes a 4xx of nearly everything. */
@Import({
  Ledger.class,
  Ledger.Carried.class,
  Payments.Api.class,
  Payments.Transfers.class,
  Payments.Provider.class
})
class Payments {
  record Order(int account, int cents) {}

  record Receipt(String charge, int balance, String tenant) {}

  static class InsufficientFunds extends Exception {
    InsufficientFunds(String message) {
      super(message);
    }
  }

  static App start(Database database, String... properties) {
    return new App(
        Payments.class,
        Stream.concat(
                Stream.of(
                    "features=jpa",
                    "spring.datasource.url=" + database.url(),
                    Ledger.RESOLVER,
                    "semel.store=datasource",
                    "semel.sweep-interval=30ms",
                    "semel.resume-pause=20ms"),
                Stream.of(properties))
            .toArray(String[]::new));
  }

  static class Provider {
    final Set<String> charges = ConcurrentHashMap.newKeySet();
    volatile Runnable onCharge = () -> {};

    String charge(String key) {
      charges.add(key);
      onCharge.run();
      return "charge";
    }
  }

  @Lazy
  static class Transfers {
    @Autowired Accounts accounts;
    @Autowired JdbcTemplate jdbc;
    @Autowired Provider provider;

    @RunOnce(
        name = "transfer",
        key = "#id",
        scope = "global",
        unknownOutcome = "resume",
        failOn = InsufficientFunds.class)
    public Receipt run(String id, Order order, Attempt attempt) throws InsufficientFunds {
      Steps steps = attempt.steps();
      steps.inTransaction(
          "open",
          connection -> {
            Account account = accounts.findById(order.account()).orElseThrow();
            account.balance -= order.cents();
            jdbc.update("insert into note values (?)", "open " + id);
            if (account.balance < 0) {
              throw new InsufficientFunds("short of " + -account.balance);
            }
          });
      String charge = steps.idempotent("charge", String.class, provider::charge);
      return steps.inTransaction(
          "settle",
          Receipt.class,
          connection -> {
            jdbc.update("insert into note values (?)", "settled in " + Ledger.tenant());
            return new Receipt(
                charge, accounts.findById(order.account()).orElseThrow().balance, Ledger.tenant());
          });
    }
  }

  @RestController
  static class Api {
    @Autowired @Lazy Transfers transfers;
    @Autowired Accounts accounts;
    @Autowired TransactionTemplate template;
    @Autowired ApplicationEventPublisher events;

    @Idempotent(unknownOutcome = "resume")
    @PostMapping("/transfers")
    Receipt send(@RequestBody Order order, Attempt attempt) throws InsufficientFunds {
      return transfers.run(attempt.derivedKey(), order, null);
    }

    @Idempotent(unknownOutcome = "resume")
    @PostMapping("/later")
    Callable<Receipt> later(@RequestBody Order order, Attempt attempt) {
      return () -> transfers.run(attempt.derivedKey(), order, attempt);
    }

    @Idempotent(unknownOutcome = "resume", failOn = DataIntegrityViolationException.class)
    @PostMapping("/clash")
    void clash(Attempt attempt) {
      attempt
          .steps()
          .inTransaction("rename", connection -> accounts.findById(1).orElseThrow().iban = "DE02");
    }

    @Idempotent(unknownOutcome = "resume")
    @PostMapping("/nested")
    String nested(Attempt attempt) {
      return template.execute(
          status ->
              catchThrowable(() -> attempt.steps().inTransaction("inner", connection -> {}))
                      .getMessage()
                  + catchThrowable(() -> attempt.steps().idempotent("call", key -> {})).getMessage()
                  + catchThrowable(() -> transfers.run("k", new Order(1, 1), null)).getMessage());
    }

    @PostMapping("/event")
    void event(@RequestBody Order order) {
      template.executeWithoutResult(status -> events.publishEvent(order));
    }

    @TransactionalEventListener
    void afterCommit(Order order) throws InsufficientFunds {
      transfers.run(UUID.randomUUID().toString(), order, null);
    }

    @Idempotent
    @PostMapping("/timeout")
    void timeout() throws IOException {
      throw new SocketTimeoutException();
    }

    @ExceptionHandler
    ResponseEntity<String> anything(Exception e) {
      return ResponseEntity.status(
              e instanceof InsufficientFunds ? 402 : e instanceof IOException ? 504 : 400)
          .body(e.getMessage());
    }
  }
}
