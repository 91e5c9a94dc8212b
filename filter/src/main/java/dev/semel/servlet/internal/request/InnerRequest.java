package dev.semel.servlet.internal.request;

import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.http.BadRequest;
import dev.semel.internal.http.body.Body;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Takes the container's place underneath the wrappers of outer filters. Once the filter has read
 * the body, the container can offer neither the form's fields nor a reader. Offered from here, they
 * reach the handler through those wrappers, which may escape, trim or hide them.
 */
final class InnerRequest extends FormRequest {
  private final OuterWrappers outer;
  private final boolean isForm;
  private final long limit;
  private volatile @Nullable Body sent;
  private @Nullable BadRequest refusal;
  private boolean reading;
  private boolean taken;

  private InnerRequest(OuterWrappers outer, boolean isForm, long limit) {
    super((HttpServletRequest) outer.innermost().getRequest());
    this.outer = outer;
    this.isForm = isForm;
    this.limit = limit;
  }

  /** Null if no wrapper could make a difference to this body. */
  static @Nullable InnerRequest insert(HttpServletRequest request, HeaderValue type, long limit) {
    var outer = OuterWrappers.of(request);
    if (outer.wrappers().isEmpty() || !(type.isForm() || outer.haveOwnReader())) {
      return null;
    }
    if (type.isForm() && outer.mayBypassForParameters()) {
      // The container must parse the form itself, while it still can.
      outer.innermost().getRequest().getParameterMap();
    }
    var inner = new InnerRequest(outer, type.isForm(), limit);
    outer.innermost().setRequest(inner);
    return inner;
  }

  /** Reads the body as the wrappers give it, and keeps it as the client sent it. */
  @Nullable Body takeThrough(HttpServletRequest request) throws IOException, BadRequest {
    boolean wasUnread = !isContainerDrained();
    reading = outer.mayChangeStream();
    try {
      Body body = BodyReader.take(request, limit);
      // A wrapper that gives a body of its own has left the container's form as it was.
      if (sent == null && (!reading || (wasUnread && isContainerDrained()))) {
        sent = body;
      }
      return body;
    } catch (IOException | UncheckedIOException e) {
      if (refusal != null) {
        throw refusal;
      }
      throw e;
    } finally {
      reading = false;
    }
  }

  boolean isReadThroughOwnReader() {
    return outer.haveOwnReader();
  }

  void bodyWasTaken() {
    taken = true;
  }

  /** Starts afresh for another reader of the request, such as the handler after a hook. */
  void rewind() {
    taken = false;
    forgetForm();
  }

  void close() {
    Body body = sent;
    if (body != null && body.size() > Body.LARGEST_IN_HEAP) {
      sent = null;
      body.close();
    }
  }

  @Override
  @Nullable Body formBody() {
    return isForm && !isParsedByItsReader(taken) ? sent : null;
  }

  @Override
  public ServletInputStream getInputStream() throws IOException {
    if (reading && sent == null) {
      try {
        sent = Body.read(super.getInputStream(), getContentLengthLong(), limit);
      } catch (BadRequest e) {
        refusal = e;
        throw new IOException(e);
      }
    }
    Body body = sent;
    return body == null
        ? super.getInputStream()
        : new BodyStream(
            body,
            () -> {
              throw new IllegalStateException(
                  "The body has been read, so it cannot be read without blocking");
            });
  }

  @Override
  public BufferedReader getReader() throws IOException {
    Body body = sent;
    return body == null ? super.getReader() : readerOf(body);
  }

  private boolean isContainerDrained() throws IOException {
    try {
      return super.getInputStream().isFinished();
    } catch (IllegalStateException readerWasTaken) {
      return true;
    }
  }
}
