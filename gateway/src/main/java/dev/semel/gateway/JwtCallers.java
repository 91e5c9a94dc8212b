package dev.semel.gateway;

import static dev.semel.gateway.GatewaySettings.JWT_AUDIENCE;
import static dev.semel.gateway.GatewaySettings.JWT_CLAIM;
import static dev.semel.gateway.GatewaySettings.JWT_ISSUER;
import static dev.semel.gateway.GatewaySettings.JWT_JWKS;
import static dev.semel.gateway.GatewaySettings.JWT_KEY;

import dev.semel.internal.delivery.RareLog;
import java.security.Principal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.security.authentication.AuthenticationServiceException;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.oauth2.core.OAuth2TokenValidator;
import org.springframework.security.oauth2.jose.jws.SignatureAlgorithm;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtAudienceValidator;
import org.springframework.security.oauth2.jwt.JwtClaimValidator;
import org.springframework.security.oauth2.jwt.JwtIssuerValidator;
import org.springframework.security.oauth2.jwt.JwtValidators;
import org.springframework.security.oauth2.jwt.NimbusReactiveJwtDecoder;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationToken;
import org.springframework.security.oauth2.server.resource.authentication.JwtReactiveAuthenticationManager;
import org.springframework.security.oauth2.server.resource.web.server.BearerTokenServerAuthenticationEntryPoint;
import org.springframework.security.oauth2.server.resource.web.server.authentication.ServerBearerTokenAuthenticationConverter;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebExchangeDecorator;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Names the caller by a verified bearer token. The token is only checked when the guard asks for
 * the principal, so unguarded requests reach the upstream whatever they carry.
 */
final class JwtCallers implements WebFilter, Ordered {
  private final RareLog outages = new RareLog(LoggerFactory.getLogger(JwtCallers.class));
  private final ServerBearerTokenAuthenticationConverter tokens =
      new ServerBearerTokenAuthenticationConverter();
  private final @Nullable JwtReactiveAuthenticationManager verifier;

  JwtCallers(Options options) {
    verifier = options.verifiesTokens() ? verifier(options) : null;
  }

  @Override
  public int getOrder() {
    return 0;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    if (verifier == null) {
      return chain.filter(exchange);
    }
    Mono<? extends Principal> caller =
        Mono.defer(() -> tokens.convert(exchange))
            .flatMap(verifier::authenticate)
            .onErrorMap(
                failure -> !(failure instanceof AuthenticationException),
                failure -> new AuthenticationServiceException("No keys", failure))
            .cache();
    var withCaller =
        new ServerWebExchangeDecorator(exchange) {
          @Override
          @SuppressWarnings("unchecked")
          public <T extends Principal> Mono<T> getPrincipal() {
            return (Mono<T>) caller;
          }
        };
    return chain
        .filter(withCaller)
        .onErrorResume(AuthenticationException.class, failure -> refuse(exchange, failure));
  }

  private Mono<Void> refuse(ServerWebExchange exchange, AuthenticationException failure) {
    if (!(failure instanceof AuthenticationServiceException)) {
      return new BearerTokenServerAuthenticationEntryPoint().commence(exchange, failure);
    }
    outages.warn(
        () ->
            "Cannot get the keys that verify tokens: "
                + NestedExceptionUtils.getMostSpecificCause(failure));
    exchange.getResponse().setStatusCode(HttpStatus.SERVICE_UNAVAILABLE);
    exchange.getResponse().getHeaders().set(HttpHeaders.RETRY_AFTER, "1");
    return exchange.getResponse().setComplete();
  }

  private static JwtReactiveAuthenticationManager verifier(Options options) {
    String claim = options.get(JWT_CLAIM);
    List<OAuth2TokenValidator<Jwt>> checks = new ArrayList<>();
    checks.add(
        new JwtClaimValidator<Object>(claim, name -> name != null && !name.toString().isBlank()));
    options.get(JWT_ISSUER).map(JwtIssuerValidator::new).ifPresent(checks::add);
    options.get(JWT_AUDIENCE).map(JwtAudienceValidator::new).ifPresent(checks::add);
    NimbusReactiveJwtDecoder decoder = decoder(options);
    decoder.setJwtValidator(JwtValidators.createDefaultWithValidators(checks));
    var verifier = new JwtReactiveAuthenticationManager(decoder);
    verifier.setJwtAuthenticationConverter(
        jwt -> Mono.just(new JwtAuthenticationToken(jwt, List.of(), jwt.getClaimAsString(claim))));
    return verifier;
  }

  /** Takes a token of any type, since many providers mark theirs as {@code at+jwt}. */
  private static NimbusReactiveJwtDecoder decoder(Options options) {
    if (options.get(JWT_KEY).isPresent()) {
      return NimbusReactiveJwtDecoder.withPublicKey(options.get(JWT_KEY).orElseThrow())
          .validateType(false)
          .build();
    }
    return options
        .get(JWT_JWKS)
        .map(url -> NimbusReactiveJwtDecoder.withJwkSetUri(url.toString()))
        .orElseGet(
            () ->
                NimbusReactiveJwtDecoder.withIssuerLocation(options.get(JWT_ISSUER).orElseThrow()))
        .jwsAlgorithms(algorithms -> algorithms.addAll(List.of(SignatureAlgorithm.values())))
        .validateType(false)
        .build();
  }
}
