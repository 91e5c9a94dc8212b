package dev.semel.rest.internal;

import dev.semel.internal.oncall.BrowserRules;
import dev.semel.internal.oncall.OnCallApi;
import jakarta.annotation.security.PermitAll;
import jakarta.inject.Inject;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.SecurityContext;
import jakarta.ws.rs.core.UriInfo;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.Principal;
import java.util.function.Predicate;

/**
 * The operators' page and its API. It checks its users itself. {@code PermitAll} is there because
 * Dropwizard authenticates only where it finds such an annotation.
 */
@Path("semel")
@PermitAll
public class OperatorsResource {
  private static final String ANY_PATH = "{rest: .*}";

  private final OnCall onCall;

  @Inject
  public OperatorsResource(OnCall onCall) {
    this.onCall = onCall;
  }

  @GET
  public Response list(
      @Context UriInfo uri, @Context HttpHeaders headers, @Context SecurityContext security) {
    return answer("GET", uri, headers, security, InputStream.nullInputStream());
  }

  @GET
  @Path(ANY_PATH)
  public Response read(
      @Context UriInfo uri, @Context HttpHeaders headers, @Context SecurityContext security) {
    return answer("GET", uri, headers, security, InputStream.nullInputStream());
  }

  @POST
  @Path(ANY_PATH)
  public Response change(
      @Context UriInfo uri,
      @Context HttpHeaders headers,
      @Context SecurityContext security,
      InputStream body) {
    return answer("POST", uri, headers, security, body);
  }

  @DELETE
  @Path(ANY_PATH)
  public Response forget(
      @Context UriInfo uri, @Context HttpHeaders headers, @Context SecurityContext security) {
    return answer("DELETE", uri, headers, security, InputStream.nullInputStream());
  }

  private Response answer(
      String method, UriInfo uri, HttpHeaders headers, SecurityContext security, InputStream body) {
    Predicate<SecurityContext> mayUse = onCall.mayUse();
    if (mayUse == null) {
      return refuse(
          "This page is closed until the application names who may use it, in"
              + " semel.operators.roles.");
    }
    if (!mayUse.test(security)) {
      return refuse("You may not use this page. Sign in as an operator.");
    }
    var head =
        new BrowserRules(
            method, "semel", uri.getPath().replaceFirst("^/?semel", ""), headers::getHeaderString);
    Principal user = security.getUserPrincipal();
    try {
      var request =
          new OnCallApi.Request(
              head,
              uri.getRequestUri().getRawQuery(),
              body.readNBytes(OnCallApi.LARGEST_BODY + 1),
              user == null ? "an unnamed operator" : user.getName());
      return send(
          new OnCallApi(onCall.guard().get().engine().operator(), onCall.readOnly())
              .answer(request),
          uri);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Response refuse(String reason) {
    return start(dev.semel.internal.oncall.Response.refusal(403, reason)).build();
  }

  /** Jersey would resolve a relative location against the base URI, and not the request's. */
  private static Response send(dev.semel.internal.oncall.Response answer, UriInfo uri) {
    String location = answer.location();
    return start(answer)
        .location(location == null ? null : uri.getRequestUri().resolve(location))
        .build();
  }

  private static Response.ResponseBuilder start(dev.semel.internal.oncall.Response answer) {
    Response.ResponseBuilder response =
        Response.status(answer.status()).type(answer.type()).entity(answer.body());
    BrowserRules.HEADERS.forEach(response::header);
    return response;
  }
}
