package dev.semel.spring.it;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.csrf.CookieCsrfTokenRepository;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.security.web.csrf.CsrfTokenRequestAttributeHandler;
import org.springframework.security.web.csrf.XorCsrfTokenRequestAttributeHandler;

/** The ways in which applications expose the endpoint. Each is started once, when first used. */
@SuppressWarnings("ImmutableEnumChecker")
enum Deployment {
  /** Here a form may pose as a DELETE. */
  MVC(
      "/shop/actuator/semel",
      "features=actuator",
      "spring.jmx.enabled=true",
      "management.endpoints.jmx.exposure.include=semel",
      "server.servlet.context-path=/shop",
      "spring.mvc.hiddenmethod.filter.enabled=true"),
  WEBFLUX(
      "/shop/actuator/semel",
      "features=actuator",
      "spring.main.web-application-type=reactive",
      "spring.webflux.base-path=/shop"),
  SECURED_MVC_ON_OWN_PORT(
      "/admin/ops/runs",
      "features=actuator,security",
      "management.server.port=0",
      "management.server.address=127.0.0.1",
      "management.endpoints.web.cors.allowed-origins=http://console.test",
      "management.endpoints.web.cors.allowed-methods=GET,POST",
      "management.server.base-path=/admin",
      "management.endpoints.web.base-path=/ops",
      "management.endpoints.web.path-mapping.semel=runs"),
  SECURED_WEBFLUX_ON_OWN_PORT(
      "/semel",
      "features=actuator,security",
      "spring.main.web-application-type=reactive",
      "management.server.port=0",
      "management.server.address=127.0.0.1",
      "management.endpoints.web.base-path=/"),
  SECURED_SINGLE_PAGE_APP("/actuator/semel", "features=actuator,security");

  final String path;
  private final List<String> properties;
  private App app;

  Deployment(String path, String... own) {
    this.path = path;
    properties = new ArrayList<>(List.of(own));
    properties.addAll(
        List.of(
            "semel.paths=/pay/**",
            "semel.sweep-interval=50ms",
            "spring.security.user.name=olga",
            "spring.security.user.password=secret",
            "management.endpoints.web.exposure.include=semel",
            "management.endpoint.semel.access=unrestricted"));
  }

  /** Spring Security's recipe: a page gets a masked token, but a header must hold the cookie's. */
  static class SinglePageSecurity {
    @Bean
    SecurityFilterChain rules(HttpSecurity http) throws Exception {
      var masking = new XorCsrfTokenRequestAttributeHandler();
      var handler =
          new CsrfTokenRequestAttributeHandler() {
            @Override
            public void handle(
                HttpServletRequest request,
                HttpServletResponse response,
                Supplier<CsrfToken> token) {
              masking.handle(request, response, token);
            }

            @Override
            public String resolveCsrfTokenValue(HttpServletRequest request, CsrfToken token) {
              String header = request.getHeader(token.getHeaderName());
              return header != null ? header : masking.resolveCsrfTokenValue(request, token);
            }
          };
      return http.authorizeHttpRequests(rules -> rules.anyRequest().authenticated())
          .formLogin(Customizer.withDefaults())
          .csrf(
              csrf ->
                  csrf.csrfTokenRepository(CookieCsrfTokenRepository.withHttpOnlyFalse())
                      .csrfTokenRequestHandler(handler))
          .build();
    }
  }

  /** Or each request would wait for bcrypt. */
  static class PlainPasswords implements PasswordEncoder {
    @Override
    public String encode(CharSequence password) {
      return password.toString();
    }

    @Override
    public boolean matches(CharSequence password, String stored) {
      return stored.contentEquals(password);
    }
  }

  App app() {
    if (app == null) {
      app =
          new App(
              this == SECURED_SINGLE_PAGE_APP
                  ? List.of(Payouts.class, PlainPasswords.class, SinglePageSecurity.class)
                  : List.of(Payouts.class, PlainPasswords.class),
              properties.toArray(String[]::new));
    }
    return app;
  }

  boolean isSecured() {
    return name().startsWith("SECURED");
  }

  Payouts payouts() {
    return app().bean(Payouts.class);
  }

  int port() {
    return app()
        .context
        .getEnvironment()
        .getProperty("local.management.port", Integer.class, app().port());
  }

  Http get(String rest) {
    return Http.get(port(), path + rest).header("Authorization", "Basic b2xnYTpzZWNyZXQ=");
  }

  /** A change as a script makes it, with the CSRF token if there is one. */
  Http post(String rest, String json) {
    Answer summary = get("/summary").send();
    Http request = get(rest).method("POST").json(json);
    return isSecured()
        ? request
            .header("Cookie", summary.header("Set-Cookie").replaceAll(";.*", ""))
            .header(summary.header("Semel-Csrf-Header"), summary.header("Semel-Csrf-Token"))
        : request;
  }

  void stop() {
    if (app != null) {
      app.close();
      app = null;
    }
  }
}
