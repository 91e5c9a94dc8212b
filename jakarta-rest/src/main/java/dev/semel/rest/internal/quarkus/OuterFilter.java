package dev.semel.rest.internal.quarkus;

import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import java.io.IOException;

/** The last filter to see a response. */
final class OuterFilter implements ContainerResponseFilter {
  @Override
  public void filter(ContainerRequestContext request, ContainerResponseContext response)
      throws IOException {
    Chain chain = Chain.of(request);
    QuarkusExchange exchange = QuarkusExchange.of(chain.context());
    if (exchange != null && !chain.movesToWorker()) {
      exchange.filtered(response);
    }
  }
}
