package dev.semel.shop;

import dev.semel.spring.Locked;
import jakarta.persistence.EntityManager;
import java.util.List;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/**
 * The ledger. It takes stock under a lock that outlasts the commit, so that buyers queue where they
 * would conflict.
 */
@Service
class Sales {
  record Purchase(UUID id, long productId, int quantity) {}

  /** The order cannot be met, and nothing was taken or charged. */
  static final class Refused extends RuntimeException {
    public Refused(String message) {
      super(message);
    }
  }

  private final EntityManager entities;
  private final JdbcClient jdbc;

  Sales(EntityManager entities, JdbcClient jdbc) {
    this.entities = entities;
    this.jdbc = jdbc;
  }

  /** Takes the stock and writes the purchase, unless one with this id is there. */
  @Locked(key = "'stock:' + #productId")
  @Transactional
  Purchase open(UUID id, String customer, long productId, int quantity) {
    var purchase = new Purchase(id, productId, quantity);
    if (jdbc.sql("select count(*) from purchase where id = ?").param(id).query(Long.class).single()
        > 0) {
      return purchase;
    }
    Product product = entities.find(Product.class, productId);
    if (product == null || product.stock < quantity) {
      throw new Refused(
          product == null ? "There is no such product." : "Only " + product.stock + " are left.");
    }
    product.stock -= quantity;
    jdbc.sql("insert into purchase (id, customer, product_id, quantity) values (?, ?, ?, ?)")
        .params(id, customer, productId, quantity)
        .update();
    return purchase;
  }

  /** Removes the purchase and puts its stock back, unless it is gone already. */
  @Locked(key = "'stock:' + #purchase.productId()")
  @Transactional
  void cancel(Purchase purchase) {
    if (jdbc.sql("delete from purchase where id = ?").param(purchase.id()).update() > 0) {
      entities.find(Product.class, purchase.productId()).stock += purchase.quantity();
    }
  }

  void settle(UUID purchase, UUID charge) {
    jdbc.sql("update purchase set charge_id = ? where id = ?").params(charge, purchase).update();
  }

  List<Purchase> of(String customer) {
    return jdbc.sql("select id, product_id, quantity from purchase where customer = ?")
        .param(customer)
        .query(Purchase.class)
        .list();
  }
}
