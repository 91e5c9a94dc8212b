package dev.semel.servlet;

import dev.semel.Attempt;
import jakarta.servlet.http.HttpServletRequest;

/**
 * Finds out what a lost run did, by asking the application's database or its provider. It is called
 * when a retry would get {@code outcome-unknown}, on one node at a time for a key.
 */
@FunctionalInterface
public interface Reconciler {
  /**
   * Looks into the lost run.
   *
   * @param attempt gives the key, and the derived key that the lost run passed on
   * @param request the retry, whose body may be read without taking it from the handler
   * @throws Exception which is logged, and counts as {@link Finding#unknown}
   */
  Finding reconcile(Attempt attempt, HttpServletRequest request) throws Exception;
}
