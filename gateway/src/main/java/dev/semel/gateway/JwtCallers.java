package dev.semel.gateway;

import static dev.semel.gateway.GatewaySettings.JWT_AUDIENCE;
import static dev.semel.gateway.GatewaySettings.JWT_CLAIM;
import static dev.semel.gateway.GatewaySettings.JWT_ISSUER;
import static dev.semel.gateway.GatewaySettings.JWT_JWKS;
import static dev.semel.gateway.GatewaySettings.JWT_KEY;

import dev.semel.internal.delivery.RareLog;
import java.security.Principal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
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
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebExchangeDecorator;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;

/**
 * Names the caller by a verified bearer token. The token is only checked when the guard asks for
 * the principal, so unguarded requests reach the upstream whatever they carry.
 */
final class JwtCallers implements WebFilter, Ordered {
  /** A key that the issuer has withdrawn is accepted for this long at most. */
  private static final Duration KEYS_KEPT = Duration.ofMinutes(1);

  private static final Duration ISSUER_TIMEOUT = Duration.ofSeconds(3);

  private final RareLog outages = new RareLog(LoggerFactory.getLogger(JwtCallers.class));
  private final ServerBearerTokenAuthenticationConverter tokens =
      new ServerBearerTokenAuthenticationConverter();
  private final @Nullable JwtReactiveAuthenticationManager verifier;

  @Autowired
  JwtCallers(Options options) {
    this(options, KEYS_KEPT, ISSUER_TIMEOUT);
  }

  JwtCallers(Options options, Duration keysKept, Duration issuerTimeout) {
    verifier = options.verifiesTokens() ? verifier(options, keysKept, issuerTimeout) : null;
  }

  @Override
  public int getOrder() {
    return 0;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    if (verifier == null || Proxy.isOnManagementPort(exchange)) {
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

  private static JwtReactiveAuthenticationManager verifier(
      Options options, Duration keysKept, Duration issuerTimeout) {
    String claim = options.get(JWT_CLAIM);
    List<OAuth2TokenValidator<Jwt>> checks = new ArrayList<>();
    checks.add(
        new JwtClaimValidator<Object>(claim, name -> name != null && !name.toString().isBlank()));
    options.get(JWT_ISSUER).map(JwtIssuerValidator::new).ifPresent(checks::add);
    options.get(JWT_AUDIENCE).map(JwtAudienceValidator::new).ifPresent(checks::add);
    WebClient issuer =
        WebClient.builder()
            .clientConnector(
                new ReactorClientHttpConnector(
                    HttpClient.newConnection().responseTimeout(issuerTimeout)))
            .build();
    // Spring's decoder keeps the keys that it has fetched for ever, so it is replaced.
    Mono<NimbusReactiveJwtDecoder> current =
        Mono.fromSupplier(() -> decoder(options, issuer))
            .doOnNext(
                made -> made.setJwtValidator(JwtValidators.createDefaultWithValidators(checks)))
            .cache(keysKept);
    var verifier =
        new JwtReactiveAuthenticationManager(
            token -> current.flatMap(decoder -> decoder.decode(token)).timeout(issuerTimeout));
    verifier.setJwtAuthenticationConverter(
        jwt -> Mono.just(new JwtAuthenticationToken(jwt, List.of(), jwt.getClaimAsString(claim))));
    return verifier;
  }

  /** Takes a token of any type, since many providers mark theirs as {@code at+jwt}. */
  private static NimbusReactiveJwtDecoder decoder(Options options, WebClient issuer) {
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
        .webClient(issuer)
        .jwsAlgorithms(algorithms -> algorithms.addAll(List.of(SignatureAlgorithm.values())))
        .validateType(false)
        .build();
  }
}
