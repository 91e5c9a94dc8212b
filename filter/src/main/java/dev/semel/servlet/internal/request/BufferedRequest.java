package dev.semel.servlet.internal.request;

import dev.semel.internal.http.body.Body;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UnsupportedEncodingException;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Gives the handler the body that the filter has read, in whichever way it asks. */
public class BufferedRequest extends FormRequest {
  private static final String JETTY_MULTIPART_CONFIG = "org.eclipse.jetty.multipartConfig";
  private static final String JETTY_BODY_SOURCE = "org.eclipse.jetty.server.wrappedRequest";

  private final KeptBody content;
  private @Nullable BodyStream stream;
  private @Nullable BufferedReader reader;

  public BufferedRequest(HttpServletRequest request, KeptBody content) {
    super(request);
    this.content = content;
    if (content.inner() != null) {
      content.inner().rewind();
    }
  }

  /** Where non-blocking callbacks run. */
  public Callbacks callbacks() {
    throw new IllegalStateException("Non-blocking reads need an async request");
  }

  @Override
  public ServletInputStream getInputStream() throws IOException {
    if (content.body() == null) {
      return super.getInputStream();
    }
    if (reader != null) {
      throw new IllegalStateException("getReader() has already been called for this request");
    }
    if (stream == null) {
      stream = new BodyStream(content.body(), this::callbacks);
      noteBodyTaken();
    }
    return stream;
  }

  @Override
  public BufferedReader getReader() throws IOException {
    if (content.body() == null) {
      return super.getReader();
    }
    if (stream != null) {
      throw new IllegalStateException("getInputStream() has already been called for this request");
    }
    if (reader == null) {
      boolean wrapperHasItsOwn =
          content.inner() != null && content.inner().isReadThroughOwnReader();
      reader = wrapperHasItsOwn ? super.getReader() : readerOf(content.body());
      noteBodyTaken();
    }
    return reader;
  }

  @Override
  public void setCharacterEncoding(@Nullable String name) throws UnsupportedEncodingException {
    if (reader == null) {
      super.setCharacterEncoding(name);
    }
  }

  @Override
  public Collection<Part> getParts() throws IOException, ServletException {
    repeatPartsFailure();
    return super.getParts();
  }

  @Override
  public Part getPart(String name) throws IOException, ServletException {
    repeatPartsFailure();
    return super.getPart(name);
  }

  @Override
  @Nullable Body formBody() {
    boolean taken = stream != null || reader != null;
    return content.summary().type().isForm()
            && content.inner() == null
            && !isParsedByItsReader(taken)
        ? content.body()
        : null;
  }

  private void noteBodyTaken() {
    if (content.inner() != null) {
      content.inner().bodyWasTaken();
    }
  }

  /** A container need not fail in the same way twice, and the application should see the first. */
  private void repeatPartsFailure() throws IOException, ServletException {
    Exception failure = content.partsFailure();
    if (failure != null && content.body() != null && getAttribute(JETTY_MULTIPART_CONFIG) != null) {
      // Javalin configures Jetty only now. Jetty then parses the kept body, under those limits.
      setAttribute(
          JETTY_BODY_SOURCE, new BufferedRequest((HttpServletRequest) getRequest(), content));
      return;
    }

    if (failure instanceof IOException io) {
      throw io;
    } else if (failure instanceof ServletException servlet) {
      throw servlet;
    } else if (failure instanceof RuntimeException unchecked) {
      throw unchecked;
    }
  }
}
