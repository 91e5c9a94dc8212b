package dev.semel.spring.it;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.Attempt;
import dev.semel.concurrency.IfMatch;
import dev.semel.concurrency.Versioned;
import dev.semel.rig.Database;
import dev.semel.rig.Io;
import dev.semel.spring.Locked;
import dev.semel.spring.RetryOnConflict;
import dev.semel.spring.RunOnce;
import dev.semel.spring.VersionedEntities;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.context.annotation.Import;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** An application on PostgreSQL, with JPA and JdbcTemplate. */
@AutoConfigurationPackage
@Import({Warehouse.Stock.class, Warehouse.Api.class})
class Warehouse {
  static final String SCHEMA =
      """
      create table item (id int primary key, stock int not null check (stock >= 0), version bigint not null);
      create table entry (note text unique deferrable initially deferred);
      insert into item values (1, 2000, 0)\
      """;

  static App start(Database database, String... properties) {
    return new App(
        Warehouse.class,
        Stream.concat(
                Stream.of("features=jpa,actuator", "spring.datasource.url=" + database.url()),
                Stream.of(properties))
            .toArray(String[]::new));
  }

  @Transactional
  static class Stock {
    @PersistenceContext EntityManager entities;
    @Autowired JdbcTemplate jdbc;

    public void take(int units) {
      entities.find(Item.class, 1).stock -= units;
    }

    public Item attached() {
      return entities.find(Item.class, 1);
    }

    public void note(String note) {
      jdbc.update("insert into entry values (?)", note);
    }

    public void run(Runnable work) {
      work.run();
    }

    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public void runApart(Runnable work) {
      work.run();
    }

    public Versioned<Item> set(IfMatch condition, int stock, Runnable meanwhile) {
      return VersionedEntities.update(
          entities,
          Item.class,
          1,
          condition,
          item -> {
            item.stock = stock;
            meanwhile.run();
          });
    }

    @RetryOnConflict(maxTries = 1000, firstPause = "2ms", longestPause = "50ms")
    public void takeOptimistically() {
      take(1);
    }

    @Locked(key = "'item:' + #id", waitFor = "60s")
    public void takeLocked(Integer id, Runnable then) {
      takeBlindly();
      then.run();
    }

    /** Reads, and then writes one less, with no version. */
    public void takeBlindly() {
      jdbc.update(
          "update item set stock = ?",
          jdbc.queryForObject("select stock from item", Integer.class) - 1);
    }

    @RunOnce(name = "book", key = "#key", releaseOn = CannotAcquireLockException.class)
    public List<Instant> book(String key, Runnable then) {
      note(key);
      then.run();
      return List.of(Instant.now());
    }

    @RunOnce(name = "describe", key = "'order:' + #order['id']", payload = "#order")
    public String describe(Map<String, Object> order, Attempt attempt) {
      return attempt.key();
    }
  }

  @RestController
  static class Api {
    /** What the test wants the handler to do. */
    static volatile Callable<Object> work;

    @Autowired App.Runs runs;
    @Autowired Stock stock;

    @PostMapping("/work")
    Object work() throws Exception {
      String run = runs.next();
      return requireNonNullElse(work.call(), run);
    }

    @PostMapping("/later")
    CompletableFuture<String> later() {
      stock.note("later");
      return completedFuture(runs.next());
    }

    @PutMapping("/item")
    ResponseEntity<String> put(IfMatch condition, @RequestParam int units) {
      return ResponseEntity.ok()
          .eTag(stock.set(condition, units, () -> Io.get(work)).etag())
          .body(runs.next());
    }

    @ExceptionHandler
    ResponseEntity<String> declined(IllegalArgumentException e) {
      return ResponseEntity.status(402).body("declined");
    }
  }
}
