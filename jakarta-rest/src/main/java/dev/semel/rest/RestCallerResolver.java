package dev.semel.rest;

import dev.semel.servlet.Caller;
import jakarta.ws.rs.container.ContainerRequestContext;

/**
 * Says who a request's caller is, in place of the principal and the {@code scope-headers}. The
 * {@code tenant-headers} still count, and routes with {@code scope=global} do not ask.
 */
@FunctionalInterface
public interface RestCallerResolver {
  /** The caller, or {@link Caller#anonymous}. An exception fails the request before it is run. */
  Caller resolve(ContainerRequestContext request);
}
