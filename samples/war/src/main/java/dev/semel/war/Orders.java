package dev.semel.war;

import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import java.util.Collections;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The shop's books. They take every entry, so a duplicate that got through would show. */
public final class Orders implements ServletContextListener {
  private final Queue<String> placed = new ConcurrentLinkedQueue<>();
  private final Queue<String> paid = new ConcurrentLinkedQueue<>();

  @Override
  public void contextInitialized(ServletContextEvent event) {
    event.getServletContext().setAttribute(Orders.class.getName(), this);
  }

  static Orders of(ServletContext context) {
    return (Orders) context.getAttribute(Orders.class.getName());
  }

  void place(String order) {
    placed.add(order);
  }

  void notePayment(String order) {
    paid.add(order);
  }

  int timesPlaced(String order) {
    return Collections.frequency(placed, order);
  }

  int timesPaid(String order) {
    return Collections.frequency(paid, order);
  }
}
