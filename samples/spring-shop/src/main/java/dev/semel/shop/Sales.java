package dev.semel.shop;

import dev.semel.spring.Locked;
import jakarta.persistence.EntityManager;
import java.util.List;
import java.util.UUID;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.server.ResponseStatusException;

/**
 * Takes stock under a lock that outlasts the commit, so that buyers queue where they would
 * conflict.
 */
@Service
class Sales {
  record Purchase(UUID id, long productId, int quantity) {}

  private final EntityManager entities;
  private final JdbcClient jdbc;
  private final ApplicationEventPublisher events;

  Sales(EntityManager entities, JdbcClient jdbc, ApplicationEventPublisher events) {
    this.entities = entities;
    this.jdbc = jdbc;
    this.events = events;
  }

  @Locked(key = "'stock:' + #productId")
  @Transactional
  Purchase sell(String customer, long productId, int quantity) {
    Product product = entities.find(Product.class, productId);
    if (product == null || product.stock < quantity) {
      throw new ResponseStatusException(
          HttpStatus.UNPROCESSABLE_ENTITY,
          product == null ? "There is no such product." : "Only " + product.stock + " are left.");
    }
    product.stock -= quantity;
    var purchase = new Purchase(UUID.randomUUID(), productId, quantity);
    jdbc.sql("insert into purchase values (?, ?, ?, ?)")
        .params(purchase.id(), customer, productId, quantity)
        .update();
    events.publishEvent(purchase);
    return purchase;
  }

  List<Purchase> of(String customer) {
    return jdbc.sql("select id, product_id, quantity from purchase where customer = ?")
        .param(customer)
        .query(Purchase.class)
        .list();
  }
}
