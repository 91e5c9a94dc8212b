package dev.semel.shop;

import dev.semel.Outcome;
import dev.semel.spring.NotRunException;
import java.util.UUID;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.stereotype.Component;

/** Carries purchases to the warehouse. Like any queue, it may deliver one more than once. */
@Component
class ShippingQueue {
  private final JmsTemplate jms;
  private final Shipments shipments;

  ShippingQueue(JmsTemplate jms, Shipments shipments) {
    this.jms = jms;
    this.shipments = shipments;
  }

  void send(UUID purchaseId) {
    jms.convertAndSend("shipping", purchaseId.toString());
  }

  /**
   * To return acknowledges the message, and to throw has it delivered again. While a shipment is in
   * progress or the store is down, Semel holds the call, so that the deliveries are not used up.
   */
  @JmsListener(destination = "shipping")
  void receive(String purchaseId) {
    try {
      shipments.ship(UUID.fromString(purchaseId));
    } catch (NotRunException e) {
      if (e.outcome() instanceof Outcome.InProgress
          || e.outcome() instanceof Outcome.StoreUnavailable) {
        throw e;
      }
      jms.convertAndSend("shipping.review", purchaseId);
    }
  }
}
