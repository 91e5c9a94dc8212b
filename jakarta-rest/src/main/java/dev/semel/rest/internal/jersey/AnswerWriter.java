package dev.semel.rest.internal.jersey;

import dev.semel.internal.http.StoredResponse;
import java.io.IOException;
import java.io.OutputStream;
import org.glassfish.jersey.server.ContainerException;
import org.glassfish.jersey.server.ContainerRequest;
import org.glassfish.jersey.server.ContainerResponse;

/** Sends a replay or a refusal, once the response filters have added their headers. */
final class AnswerWriter extends ForwardingWriter {
  private final StoredResponse answer;

  AnswerWriter(ContainerRequest request, StoredResponse answer) {
    super(request);
    this.answer = answer;
  }

  @Override
  public OutputStream writeResponseStatusAndHeaders(long length, ContainerResponse filtered) {
    try {
      send(answer, filtered.getStringHeaders());
    } catch (IOException e) {
      throw new ContainerException(e);
    }
    return OutputStream.nullOutputStream();
  }

  @Override
  public void commit() {
    container.commit();
  }

  @Override
  public void failure(Throwable error) {
    container.failure(error);
  }
}
