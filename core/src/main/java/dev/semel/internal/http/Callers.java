package dev.semel.internal.http;

import java.security.Principal;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Says who a request's caller is. */
final class Callers {
  private final PrintedNames printedNames = new PrintedNames();

  /**
   * A request's caller.
   *
   * @param printed whether the name is only what an object prints, and so may change
   */
  record Found(Identity identity, boolean isPrincipal, boolean printed) {}

  Found of(RequestView request, Route route) {
    Identity given = route.global ? Identity.GLOBAL : request.resolvedCaller();
    if (given != null) {
      return new Found(inTenant(given, request, route), false, false);
    }
    Principal principal = request.principal();
    String name = principal == null ? null : principal.getName();
    return principal != null && name != null && !name.isBlank()
        ? new Found(
            inTenant(Identity.named(name), request, route),
            true,
            printedNames.isPrinted(principal, name))
        : new Found(inTenant(byHeaders(request, route), request, route), false, false);
  }

  private static Identity byHeaders(RequestView request, Route route) {
    Map<String, String> credentials = new HashMap<>();
    for (String header : route.scopeHeaders) {
      String value = request.header(header);
      if (!value.isBlank()) {
        credentials.put(header, value);
      }
    }
    return credentials.isEmpty() ? Identity.ANONYMOUS : Identity.withHeaders(credentials);
  }

  private static Identity inTenant(Identity person, RequestView request, Route route) {
    Identity caller = person;
    for (String name : route.tenantHeaders) {
      String value = request.header(name);
      caller =
          caller.inTenant(name.equalsIgnoreCase("Host") ? value.toLowerCase(Locale.ROOT) : value);
    }
    return caller;
  }
}
