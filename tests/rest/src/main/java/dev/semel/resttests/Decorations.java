package dev.semel.resttests;

import jakarta.ws.rs.NameBinding;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;
import jakarta.ws.rs.ext.WriterInterceptor;
import jakarta.ws.rs.ext.WriterInterceptorContext;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Map;

/** What applications do to responses: a request id, CORS, an envelope, and a mapped exception. */
public final class Decorations {
  private Decorations() {}

  /** The bank has charged, and then failed. */
  public static final class BankException extends RuntimeException {
    final int status;

    public BankException(int status) {
      this.status = status;
    }
  }

  @NameBinding
  @Retention(RetentionPolicy.RUNTIME)
  public @interface Signed {}

  /** Would put a second mark on a replay that passed through it. */
  @Provider
  @Signed
  public static class Signer implements WriterInterceptor {
    @Override
    public void aroundWriteTo(WriterInterceptorContext context) throws IOException {
      context.getHeaders().add("X-Signed", "yes");
      context.getOutputStream().write('#');
      context.proceed();
    }
  }

  @Provider
  public static class BankMapper implements ExceptionMapper<BankException> {
    @Override
    public Response toResponse(BankException e) {
      return Response.status(e.status).type("text/plain").entity("the bank failed").build();
    }
  }

  @Provider
  public static class Filter implements ContainerResponseFilter {
    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
      response
          .getHeaders()
          .add("X-Request-Id", String.valueOf(request.getHeaderString("X-Request-Id")));
      if (request.getHeaderString("Origin") != null) {
        response.getHeaders().add("Access-Control-Allow-Origin", request.getHeaderString("Origin"));
      }
      if (request.getUriInfo().getQueryParameters().containsKey("limited")) {
        response.setStatus(429);
      }
      if (request.getHeaderString("X-Envelope") != null && response.hasEntity()) {
        response.setEntity(Map.of("data", response.getEntity()));
      }
    }
  }
}
