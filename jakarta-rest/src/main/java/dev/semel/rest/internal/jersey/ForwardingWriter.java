package dev.semel.rest.internal.jersey;

import dev.semel.internal.http.StoredResponse;
import dev.semel.rest.internal.Heads;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.glassfish.jersey.server.ContainerRequest;
import org.glassfish.jersey.server.ContainerResponse;
import org.glassfish.jersey.server.spi.ContainerResponseWriter;

/** Stands in front of the container's writer of one response. */
abstract class ForwardingWriter implements ContainerResponseWriter {
  final ContainerResponseWriter container;
  private final ContainerRequest request;

  ForwardingWriter(ContainerRequest request) {
    this.request = request;
    container = request.getResponseWriter();
  }

  @Override
  public boolean suspend(
      long timeout, TimeUnit unit, ContainerResponseWriter.TimeoutHandler handler) {
    return container.suspend(timeout, unit, handler);
  }

  @Override
  public void setSuspendTimeout(long timeout, TimeUnit unit) {
    container.setSuspendTimeout(timeout, unit);
  }

  @Override
  public boolean enableResponseBuffering() {
    return container.enableResponseBuffering();
  }

  /** Sends these very bytes, which no filter or interceptor changes a second time. */
  final void send(StoredResponse stored, Map<String, List<String>> freshHeaders)
      throws IOException {
    var response = new ContainerResponse(request, Heads.responseOf(stored, freshHeaders));
    OutputStream out = container.writeResponseStatusAndHeaders(stored.body().length, response);
    if (stored.body().length > 0) {
      out.write(stored.body());
      out.close();
    }
  }
}
