package dev.semel.servlet.internal;

import static java.util.Objects.requireNonNull;

import dev.semel.servlet.Caller;
import dev.semel.servlet.CallerResolver;
import jakarta.servlet.http.HttpServletRequest;
import java.security.Principal;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Says who a request's caller is. */
final class Callers {
  private final PrintedNames printedNames = new PrintedNames();
  private final @Nullable CallerResolver resolver;

  /**
   * A request's caller.
   *
   * @param printed whether the name is only what an object prints, and so may change
   */
  record Found(Identity identity, boolean printed) {}

  Callers(@Nullable CallerResolver resolver) {
    this.resolver = resolver;
  }

  Found of(HttpServletRequest request, Route route) {
    if (route.global || resolver != null) {
      return inTenant(
          route.global ? Caller.global() : requireNonNull(resolver).resolve(request),
          false,
          request,
          route);
    }
    Principal principal = request.getUserPrincipal();
    String name = principal == null ? null : principal.getName();
    return principal != null && name != null && !name.isBlank()
        ? inTenant(Caller.named(name), printedNames.isPrinted(principal, name), request, route)
        : inTenant(byHeaders(request, route), false, request, route);
  }

  private static Caller byHeaders(HttpServletRequest request, Route route) {
    Map<String, String> credentials = new HashMap<>();
    for (String header : route.scopeHeaders) {
      String value = RequestHeaders.joined(request, header);
      if (!value.isBlank()) {
        credentials.put(header, value);
      }
    }
    return credentials.isEmpty() ? Caller.anonymous() : Caller.withHeaders(credentials);
  }

  private static Found inTenant(
      Caller person, boolean printed, HttpServletRequest request, Route route) {
    Caller caller = person;
    for (String name : route.tenantHeaders) {
      String value = RequestHeaders.joined(request, name);
      caller =
          caller.inTenant(name.equalsIgnoreCase("Host") ? value.toLowerCase(Locale.ROOT) : value);
    }
    return new Found(Identity.of(caller), printed);
  }
}
