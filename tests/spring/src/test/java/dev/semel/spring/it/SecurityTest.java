package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Tier;
import dev.semel.spring.Idempotent;
import jakarta.servlet.http.HttpServletResponse;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import javax.crypto.SecretKey;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.security.access.prepost.PostAuthorize;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.oauth2.jose.jws.MacAlgorithm;
import org.springframework.security.oauth2.jwt.JwsHeader;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtClaimsSet;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.JwtEncoderParameters;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;
import org.springframework.security.oauth2.jwt.NimbusJwtEncoder;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@Tag(Tier.QUICK)
class SecurityTest {
  private static final SecretKey SECRET =
      new javax.crypto.spec.SecretKeySpec(new byte[32], "HmacSHA256");

  @AutoClose static final App app = new App(Secured.class, "features=security", "semel.paths=/**");

  @EnableMethodSecurity(securedEnabled = true)
  @Import(Payments.class)
  static class Secured {
    @Bean
    JwtDecoder decoder() {
      return NimbusJwtDecoder.withSecretKey(SECRET).build();
    }

    @Bean
    SecurityFilterChain chain(HttpSecurity http) throws Exception {
      return http.authorizeHttpRequests(
              rules ->
                  rules
                      .requestMatchers("/csrf", "/error", "/form")
                      .permitAll()
                      .requestMatchers("/pay")
                      .hasAuthority("SCOPE_pay")
                      .anyRequest()
                      .authenticated())
          .oauth2ResourceServer(server -> server.jwt(Customizer.withDefaults()))
          .build();
    }
  }

  @RestController
  static class Payments {
    record Transfer(String from) {}

    @Autowired App.Runs runs;

    @GetMapping("/csrf")
    String csrf(CsrfToken token) {
      return token.getToken();
    }

    @PostMapping({"/pay", "/form"})
    String pay() {
      return runs.next();
    }

    @PostMapping("/later")
    CompletableFuture<String> later() {
      return CompletableFuture.supplyAsync(runs::next);
    }

    @PreAuthorize("hasAuthority('SCOPE_pay')")
    @PostMapping("/pre")
    String pre() {
      return runs.next();
    }

    @org.springframework.security.access.annotation.Secured("SCOPE_pay")
    @PostMapping("/secured")
    String secured() {
      return runs.next();
    }

    @PostAuthorize("false")
    @PostMapping("/post")
    String post() {
      return runs.next();
    }

    @Idempotent
    @PreAuthorize("hasAuthority('SCOPE_' + #scope) and #transfer.from == authentication.name")
    @PostMapping("/scopes/{scope}")
    String byArguments(
        @PathVariable String scope, @RequestBody Transfer transfer, HttpServletResponse response) {
      return runs.next();
    }
  }

  private static Http as(String user, String scope, Http request) {
    JwtClaimsSet claims =
        JwtClaimsSet.builder()
            .subject(user)
            .id(UUID.randomUUID().toString())
            .claim("scope", scope)
            .build();
    Jwt token =
        new NimbusJwtEncoder(new com.nimbusds.jose.jwk.source.ImmutableSecret<>(SECRET))
            .encode(JwtEncoderParameters.from(JwsHeader.with(MacAlgorithm.HS256).build(), claims));
    return request.header("Authorization", "Bearer " + token.getTokenValue());
  }

  @ParameterizedTest
  @ValueSource(strings = {"/pay", "/later"})
  void refreshedTokenIsTheSameCallerAndAnotherUserIsNot(String path) {
    Http request = app.post(path);
    Answer first = as("ann", "pay", request).send();

    Answer refreshed = as("ann", "pay", request).send();
    Answer other = as("bob", "pay", request).send();

    assertThat(refreshed.outcome() + refreshed.text()).isEqualTo("200 replay" + first.text());
    assertThat(refreshed.header("X-Content-Type-Options")).isEqualTo("nosniff");
    assertThat(other.outcome()).isEqualTo("200");
    assertThat(other.text()).isNotEqualTo(first.text());
  }

  @ParameterizedTest
  @ValueSource(strings = {"/pay", "/pre", "/secured", "/scopes/pay"})
  void userWhoHasLostAccessGetsNoReplay(String path) {
    Http request = app.post(path).json("{\"from\":\"ann\"}");
    int before = app.runs();

    assertThat(
            App.outcomes(
                as("ann", "none", request),
                as("ann", "pay", request),
                as("ann", "none", request),
                as("ann", "pay", request)))
        .containsExactly("403", "200", "403", "200 replay");
    assertThat(app.runs()).isEqualTo(before + 1);
  }

  @Test
  void denialAfterTheWorkDoesNotFreeTheKey() {
    Http request = as("ann", "pay", app.post("/post"));

    assertThat(App.outcomes(request, request)).containsExactly("403", "403 replay");
  }

  @Test
  void formUnderNewCsrfTokenIsStillADuplicate() {
    Answer page = Http.get(app.port(), "/csrf").send();
    String cookie = page.header("Set-Cookie").replaceAll(";.*", "");
    String masked = Http.get(app.port(), "/csrf").header("Cookie", cookie).send().text();
    Http submit = Http.post(app.port(), "/form").header("Cookie", cookie);

    assertThat(masked).isNotEqualTo(page.text());
    assertThat(
            App.outcomes(
                submit.form("a=1&_csrf=" + page.text()),
                submit.form("a=1&_csrf=" + masked),
                submit.form("a=1"),
                submit.form("a=2&_csrf=" + masked)))
        .containsExactly("200", "422 duplicate", "403", "200");
  }
}
