package dev.semel.spring.it;

import com.nimbusds.jose.jwk.source.ImmutableSecret;
import dev.semel.rig.Http;
import dev.semel.servlet.Records;
import java.util.List;
import java.util.UUID;
import org.springframework.aop.Advisor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;
import org.springframework.security.authentication.AbstractAuthenticationToken;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.authorization.method.AuthorizationManagerBeforeMethodInterceptor;
import org.springframework.security.authorization.method.AuthorizationManagerBeforeReactiveMethodInterceptor;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.oauth2.jose.jws.MacAlgorithm;
import org.springframework.security.oauth2.jwt.JwsHeader;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtClaimsSet;
import org.springframework.security.oauth2.jwt.JwtEncoderParameters;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;
import org.springframework.security.oauth2.jwt.NimbusJwtEncoder;
import org.springframework.security.oauth2.jwt.NimbusReactiveJwtDecoder;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationConverter;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.util.matcher.ServerWebExchangeMatchers;
import reactor.core.publisher.Mono;

/**
 * The {@link Till} on each web stack, with default settings. Each is started when first used, and
 * stops with the JVM. A JWT signs a user in under {@code /signed}, and nowhere else.
 */
@SuppressWarnings("ImmutableEnumChecker")
enum Stack {
  MVC(OnServlets.class, "servlet"),
  WEBFLUX(OnWebFlux.class, "reactive");

  private final Class<?> security;
  private final String type;
  private App app;

  Stack(Class<?> security, String type) {
    this.security = security;
    this.type = type;
  }

  /** A user class whose objects all print alike. */
  static final class Guest {
    @Override
    public String toString() {
      return "Guest";
    }
  }

  /** Method security is an advisor of the application's own here, as on the other stack. */
  static class OnServlets {
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor ownCheck() {
      return AuthorizationManagerBeforeMethodInterceptor.preAuthorize();
    }

    @Bean
    SecurityFilterChain rules(HttpSecurity http) throws Exception {
      return http.securityMatcher("/signed/**")
          .csrf(csrf -> csrf.disable())
          .oauth2ResourceServer(
              server ->
                  server.jwt(
                      jwt ->
                          jwt.decoder(NimbusJwtDecoder.withSecretKey(Bank.SECRET).build())
                              .jwtAuthenticationConverter(Stack::signIn)))
          .build();
    }
  }

  static class OnWebFlux {
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor ownCheck() {
      return AuthorizationManagerBeforeReactiveMethodInterceptor.preAuthorize();
    }

    @Bean
    SecurityWebFilterChain rules(ServerHttpSecurity http) {
      return http.securityMatcher(ServerWebExchangeMatchers.pathMatchers("/signed/**"))
          .authorizeExchange(rules -> rules.anyExchange().authenticated())
          .csrf(csrf -> csrf.disable())
          .oauth2ResourceServer(
              server ->
                  server.jwt(
                      jwt ->
                          jwt.jwtDecoder(
                                  NimbusReactiveJwtDecoder.withSecretKey(Bank.SECRET).build())
                              .jwtAuthenticationConverter(token -> Mono.just(signIn(token)))))
          .build();
    }
  }

  private static AbstractAuthenticationToken signIn(Jwt token) {
    return token.getSubject().startsWith("guest")
        ? UsernamePasswordAuthenticationToken.authenticated(
            new Guest(), null, AuthorityUtils.NO_AUTHORITIES)
        : new JwtAuthenticationConverter().convert(token);
  }

  /** Each call gives a new token. */
  static Http as(String user, String issuer, String scope, Http request) {
    JwtClaimsSet claims =
        JwtClaimsSet.builder()
            .subject(user)
            .issuer("https://" + issuer + ".example")
            .claim("scope", scope)
            .id(UUID.randomUUID().toString())
            .build();
    Jwt token =
        new NimbusJwtEncoder(new ImmutableSecret<>(Bank.SECRET))
            .encode(JwtEncoderParameters.from(JwsHeader.with(MacAlgorithm.HS256).build(), claims));
    return request.header("Authorization", "Bearer " + token.getTokenValue());
  }

  synchronized App app() {
    if (app == null) {
      app =
          new App(
              List.of(Till.class, security),
              "features=security",
              "spring.main.web-application-type=" + type,
              "semel.store=memory",
              "semel.paths=/**",
              "semel.hash-window=5m");
    }
    return app;
  }

  /**
   * Sends the requests one by one. Gives their outcomes, the number of runs, and whether one is
   * listed for an operator.
   */
  String story(Http... requests) {
    int runs = app().runs();
    int listed = listed();
    return String.join(", ", App.outcomes(requests))
        + "; ran "
        + (app().runs() - runs)
        + (listed() > listed ? "; listed" : "");
  }

  private int listed() {
    return app().bean(Records.class).unsettled(null, 100).records().size();
  }
}
