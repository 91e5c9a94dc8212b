package dev.semel.servlet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.oncall.BrowserRules;
import dev.semel.internal.oncall.OnCallApi;
import dev.semel.internal.oncall.Response;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.settings.Values;
import dev.semel.servlet.internal.HttpRecords;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The operators' page and its API, for an application without Spring Boot. Map it to a prefix such
 * as {@code /semel/*}, behind the application's sign-in.
 *
 * <p>It is closed until the application names who may use it. In {@code web.xml} that takes the
 * init parameter {@code roles} or {@code users}, each a list between commas. With {@code
 * read-only=true} it makes no changes.
 */
public final class OperatorsServlet extends HttpServlet {
  private static final Set<String> PARAMETERS = Set.of("roles", "users", "read-only");

  private transient volatile @Nullable Predicate<HttpServletRequest> mayUse;
  private volatile boolean readOnly;

  /** Makes a servlet that takes its settings from init parameters. */
  public OperatorsServlet() {}

  /**
   * Makes a servlet for the requests that pass this test. Changes are logged with the name of the
   * request's principal.
   */
  public OperatorsServlet(Predicate<HttpServletRequest> mayUse) {
    this.mayUse = requireNonNull(mayUse);
  }

  /**
   * Reads the init parameters.
   *
   * @throws ServletException if one is unknown or wrong
   */
  @Override
  public void init() throws ServletException {
    Map<String, List<String>> given = new HashMap<>();
    for (String name : Collections.list(getInitParameterNames())) {
      String plain = name.strip().toLowerCase(Locale.ROOT);
      if (!PARAMETERS.contains(plain)) {
        throw new ServletException(
            "Unknown setting '"
                + name
                + "'. Did you mean '"
                + Settings.nearest(plain, PARAMETERS)
                + "'?");
      }
      given.put(
          plain,
          Stream.of(getInitParameter(name).split("[,\\r\\n]", -1))
              .map(String::strip)
              .filter(item -> !item.isEmpty())
              .toList());
    }
    readOnly = given.getOrDefault("read-only", List.of()).stream().anyMatch(Values::flag);
    List<String> roles = given.getOrDefault("roles", List.of());
    List<String> users = given.getOrDefault("users", List.of());
    if (mayUse == null && !(roles.isEmpty() && users.isEmpty())) {
      mayUse =
          request ->
              roles.stream().anyMatch(request::isUserInRole)
                  || nameOf(request).filter(users::contains).isPresent();
    }
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    Response answer = answer(request);
    BrowserRules.HEADERS.forEach(response::setHeader);
    response.setStatus(answer.status());
    if (answer.location() != null) {
      response.setHeader("Location", answer.location());
    }
    response.setContentType(answer.type());
    response.getOutputStream().write(answer.body());
  }

  private Response answer(HttpServletRequest request) throws IOException {
    Predicate<HttpServletRequest> allowed = mayUse;
    if (allowed == null) {
      return Response.refusal(
          403,
          "This page is closed until the application names who may use it, in the init parameter"
              + " 'roles' or 'users'.");
    }
    if (!allowed.test(request)) {
      return Response.refusal(403, "You may not use this page. Sign in as an operator.");
    }
    if (!(getServletContext().getAttribute(Records.class.getName())
        instanceof HttpRecords records)) {
      return Response.refusal(503, "This web application has no IdempotencyFilter.");
    }
    String mapped = request.getContextPath() + request.getServletPath();
    var head =
        new BrowserRules(
            request.getMethod(),
            mapped.substring(mapped.lastIndexOf('/') + 1),
            requireNonNullElse(request.getPathInfo(), ""),
            request::getHeader);
    byte[] body = request.getInputStream().readNBytes(OnCallApi.LARGEST_BODY + 1);
    return new OnCallApi(records.operator(), readOnly)
        .answer(
            new OnCallApi.Request(
                head,
                request.getQueryString(),
                body,
                nameOf(request).orElse("an unnamed operator")));
  }

  private static Optional<String> nameOf(HttpServletRequest request) {
    return Optional.ofNullable(request.getUserPrincipal())
        .map(Principal::getName)
        .filter(name -> !name.isBlank());
  }
}
