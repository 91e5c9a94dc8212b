package dev.semel.shop;

import dev.semel.spring.RunOnce;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Ships each purchase once. */
@Service
class Shipments {
  private static final Logger log = LoggerFactory.getLogger(Shipments.class);

  private final JdbcClient jdbc;

  Shipments(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  @RunOnce(
      name = "ship",
      key = "#purchaseId",
      retention = "14d",
      waitFor = "10s",
      releaseOn = PessimisticLockingFailureException.class)
  @Transactional
  void ship(UUID purchaseId) {
    jdbc.sql("insert into shipment values (?, ?)").params(UUID.randomUUID(), purchaseId).update();
    log.info("Shipping purchase {}", purchaseId);
  }
}
