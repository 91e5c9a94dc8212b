package dev.semel.rest;

import dev.semel.Attempt;
import dev.semel.servlet.Finding;
import jakarta.ws.rs.container.ContainerRequestContext;

/** Finds out what a lost run did, when its retry arrives. */
@FunctionalInterface
public interface RestReconciler {
  /** The request is the retry, whose body may be read. An exception counts as "unknown". */
  Finding reconcile(Attempt attempt, ContainerRequestContext request) throws Exception;
}
