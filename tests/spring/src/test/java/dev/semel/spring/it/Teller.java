package dev.semel.spring.it;

import dev.semel.rig.Database;
import dev.semel.spring.Locked;
import dev.semel.spring.RunOnce;
import dev.semel.spring.ledger.Account;
import dev.semel.spring.ledger.Accounts;
import dev.semel.spring.ledger.Ledger;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import jakarta.servlet.http.HttpServletResponse;
import java.sql.Connection;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Import;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** An application on JPA and JDBC whose handler does whatever a test gives it. */
@Import({Ledger.class, Teller.Services.class, Teller.Api.class})
class Teller {
  /** A handler's body. */
  interface Work {
    Object run(Api api) throws Exception;
  }

  record Paid(String id) {}

  /** Its advice answers with this status. */
  static class Answered extends RuntimeException {
    final int status;

    Answered(int status) {
      this.status = status;
    }
  }

  static App start(Database database, List<Class<?>> more, String... properties) {
    return start(database.url(), more, properties);
  }

  static App start(String url, List<Class<?>> more, String... properties) {
    return new App(
        Stream.concat(Stream.<Class<?>>of(Teller.class), more.stream()).toList(),
        Stream.concat(
                Stream.of(
                    "features=jpa,actuator",
                    "spring.datasource.url=" + url,
                    Ledger.RESOLVER,
                    "semel.store=datasource",
                    "semel.paths=/**"),
                Stream.of(properties))
            .toArray(String[]::new));
  }

  static class Services {
    @Autowired JdbcTemplate jdbc;

    @Transactional
    public <T> T writing(Callable<T> work) throws Exception {
      return work.call();
    }

    @Transactional(readOnly = true)
    public <T> T reading(Callable<T> work) throws Exception {
      return work.call();
    }

    @Transactional(propagation = Propagation.SUPPORTS, readOnly = true)
    public <T> T supporting(Callable<T> work) throws Exception {
      return work.call();
    }

    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public <T> T apart(Callable<T> work) throws Exception {
      return work.call();
    }

    @Transactional(propagation = Propagation.NOT_SUPPORTED)
    public <T> T unsupported(Callable<T> work) throws Exception {
      return work.call();
    }

    @Transactional(propagation = Propagation.NESTED)
    public <T> T nested(Callable<T> work) throws Exception {
      return work.call();
    }

    @Transactional(propagation = Propagation.NESTED, isolation = Isolation.SERIALIZABLE)
    public String withdrawNested(Runnable afterReading) {
      return withdraw(afterReading);
    }

    @Locked(key = "'account'")
    @Transactional
    public int takeOne() {
      int balance = jdbc.queryForObject("select balance from account where id = 1", Integer.class);
      return jdbc.update("update account set balance = ? where id = 1", balance - 1);
    }

    @TransactionalEventListener(phase = TransactionPhase.BEFORE_COMMIT)
    public void giveBonus(Account account) {
      account.balance++;
    }

    @Transactional(isolation = Isolation.READ_COMMITTED)
    public <T> T readingCommitted(Callable<T> work) throws Exception {
      return work.call();
    }

    @Transactional(timeout = 1)
    public <T> T withinOneSecond(Callable<T> work) throws Exception {
      return work.call();
    }

    @Transactional(noRollbackFor = Answered.class)
    public <T> T counting(Callable<T> work) throws Exception {
      return work.call();
    }

    @Transactional(noRollbackFor = IllegalArgumentException.class)
    public <T> T forgiving(Callable<T> work) throws Exception {
      return work.call();
    }

    @Transactional(isolation = Isolation.SERIALIZABLE)
    public String withdraw(Runnable afterReading) {
      int left = jdbc.queryForObject("select 100 - 100 * count(*) from note", Integer.class);
      afterReading.run();
      if (left < 100) {
        return "declined";
      }
      jdbc.update("insert into note values (?)", UUID.randomUUID().toString());
      return "paid";
    }

    @RunOnce(name = "receipt", key = "#event.id", scope = "global", transactional = true)
    @TransactionalEventListener
    public void on(Paid event) {
      receipt(event);
    }

    @RunOnce(name = "receipt", key = "#event.id", scope = "global", transactional = true)
    public void receiptOnce(Paid event) {
      receipt(event);
    }

    private void receipt(Paid event) {
      jdbc.update(
          "insert into note select concat(?, count(*)) from note",
          "receipt " + event.id() + " in " + Ledger.tenant() + " #");
    }
  }

  @RestController
  static class Api {
    volatile Work work;
    @Autowired App.Runs charges;
    @Autowired Services services;
    @Autowired Accounts accounts;
    @PersistenceContext EntityManager entities;
    @Autowired JdbcTemplate jdbc;
    @Autowired TransactionTemplate template;
    @Autowired ApplicationEventPublisher events;

    int note(String text) {
      return jdbc.update("insert into note values (?)", text);
    }

    /** Has the database do nothing for that long. */
    int sleep(double seconds) {
      String product =
          jdbc.execute((Connection open) -> open.getMetaData().getDatabaseProductName());
      // On MySQL a sleep that is cut short fails only as a part of a query.
      String query =
          product.equals("PostgreSQL")
              ? "select pg_sleep(%s)"
              : "select 1 from card where sleep(%s) = 0";
      return jdbc.queryForList(query.formatted(seconds)).size();
    }

    Account first() {
      return accounts.findById(1).orElseThrow();
    }

    @PostMapping({"/work", "/strict"})
    Object work() throws Exception {
      return work.run(this);
    }

    @ExceptionHandler
    ResponseEntity<String> duplicate(DataIntegrityViolationException e) {
      return ResponseEntity.status(409).body("taken, of " + accounts.count());
    }

    @ExceptionHandler
    ResponseEntity<String> answered(Answered e) {
      return ResponseEntity.status(e.status).header("Location", "/sorry").body("sorry");
    }

    @ExceptionHandler
    void swallowed(UnsupportedOperationException e, HttpServletResponse response) {}
  }
}
