package dev.semel.servlet.internal.request;

import dev.semel.internal.http.BodySummary;
import dev.semel.internal.http.body.Body;
import org.jspecify.annotations.Nullable;

/**
 * A request's body after the filter has read it.
 *
 * @param body the bytes, or null if the container or an outer filter has them
 * @param partsFailure what the container threw when asked for the parts
 * @param inner what offers the form to the wrappers of outer filters, if there are any
 */
public record KeptBody(
    BodySummary summary,
    @Nullable Body body,
    @Nullable Exception partsFailure,
    @Nullable InnerRequest inner)
    implements AutoCloseable {
  static KeptBody of(BodySummary summary, @Nullable Body body) {
    return new KeptBody(summary, body, null, null);
  }

  @Override
  public void close() {
    if (body != null) {
      body.close();
    }
    if (inner != null) {
      inner.close();
    }
  }
}
