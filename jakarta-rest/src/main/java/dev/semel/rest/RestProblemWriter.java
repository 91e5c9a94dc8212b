package dev.semel.rest;

import dev.semel.servlet.Problem;
import dev.semel.servlet.Reply;
import jakarta.ws.rs.container.ContainerRequestContext;

/** Gives Semel's refusals another shape than an RFC 9457 document. */
@FunctionalInterface
public interface RestProblemWriter {
  /** The response for a problem. Semel adds {@code Retry-After} where a retry may succeed. */
  Reply write(Problem problem, ContainerRequestContext request);
}
