package dev.semel.spring.it;

import static java.util.Objects.requireNonNullElse;

import dev.semel.spring.Idempotent;
import dev.semel.spring.ledger.Ledger;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Positive;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import javax.crypto.SecretKey;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.data.rest.webmvc.BasePathAwareController;
import org.springframework.data.rest.webmvc.RepositoryRestController;
import org.springframework.http.ResponseEntity;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PostAuthorize;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.UsernamePasswordAuthenticationFilter;
import org.springframework.validation.annotation.Validated;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RequestPart;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.CorsRegistry;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.util.ContentCachingRequestWrapper;
import org.springframework.web.util.HtmlUtils;

/** An everyday application: three ways to sign in, CORS, Data REST, and wrappers in front. */
@EnableMethodSecurity
@Import({
  Ledger.class,
  Bank.Api.class,
  Bank.Checked.class,
  Bank.Vault.class,
  Bank.Errors.class,
  Bank.Transfers.class,
  Bank.Reports.class
})
class Bank implements WebMvcConfigurer {
  static final SecretKey SECRET = new javax.crypto.spec.SecretKeySpec(new byte[32], "HmacSHA256");

  /** What the token filter makes of {@code kind.name.anything}. */
  static class Member {
    private static final AtomicLong PRINTS = new AtomicLong();
    final String kind;
    final String name;

    Member(String token) {
      kind = token.split("\\.", -1)[0];
      name = token.split("\\.", -1)[1];
    }

    @Override
    public String toString() {
      return switch (kind) {
        case "steady" -> "Member[" + name + "]";
        case "changing" -> "Member[" + name + ", seen " + PRINTS.incrementAndGet() + "]";
        default -> super.toString();
      };
    }
  }

  record Payment(@Positive int cents) {}

  @Bean
  JwtDecoder decoder() {
    return NimbusJwtDecoder.withSecretKey(SECRET).build();
  }

  @Bean
  InMemoryUserDetailsManager users() {
    return new InMemoryUserDetailsManager(
        Stream.of("ann", "bob")
            .map(name -> User.withUsername(name).password("{noop}secret").roles("USER").build())
            .toList());
  }

  @Bean
  SecurityFilterChain chain(HttpSecurity http) throws Exception {
    Filter tokens =
        (in, out, chain) -> {
          var request = (HttpServletRequest) in;
          String token =
              requireNonNullElse(
                  request.getHeader("X-Pass"),
                  requireNonNullElse(request.getHeader("Authorization"), "")
                      .replaceFirst("^Token |.*", ""));
          if (!token.isEmpty()) {
            SecurityContextHolder.getContext()
                .setAuthentication(
                    UsernamePasswordAuthenticationToken.authenticated(
                        new Member(token), null, AuthorityUtils.NO_AUTHORITIES));
          }
          chain.doFilter(in, out);
        };
    return http.csrf(csrf -> csrf.disable())
        .authorizeHttpRequests(
            rules ->
                rules
                    .dispatcherTypeMatchers(DispatcherType.ASYNC, DispatcherType.ERROR)
                    .permitAll()
                    .anyRequest()
                    .authenticated())
        .formLogin(Customizer.withDefaults())
        .oauth2ResourceServer(server -> server.jwt(Customizer.withDefaults()))
        .addFilterBefore(tokens, UsernamePasswordAuthenticationFilter.class)
        .build();
  }

  @Bean
  FilterRegistrationBean<Filter> escaping() {
    return new FilterRegistrationBean<>(
        (in, out, chain) ->
            chain.doFilter(
                new HttpServletRequestWrapper(
                    new ContentCachingRequestWrapper((HttpServletRequest) in, 1024)) {
                  @Override
                  public String[] getParameterValues(String name) {
                    String[] values = super.getParameterValues(name);
                    return values == null
                        ? null
                        : Stream.of(values).map(HtmlUtils::htmlEscape).toArray(String[]::new);
                  }
                },
                out));
  }

  @Bean
  RouterFunction<ServerResponse> functional(App.Runs runs) {
    return RouterFunctions.route()
        .POST("/api/functional", request -> ServerResponse.ok().body(runs.next()))
        .build();
  }

  @Override
  public void addCorsMappings(CorsRegistry registry) {
    registry
        .addMapping("/api/**")
        .allowedOrigins("https://a.example", "https://b.example")
        .exposedHeaders("Idempotent-Replayed")
        .allowCredentials(true);
  }

  @Override
  public void addInterceptors(InterceptorRegistry registry) {
    registry.addInterceptor(
        new HandlerInterceptor() {
          @Override
          public boolean preHandle(
              HttpServletRequest request, HttpServletResponse response, Object handler) {
            if (request.getHeader("X-Terms") != null) {
              response.setStatus(451);
            }
            return request.getHeader("X-Terms") == null;
          }
        });
  }

  @RestControllerAdvice
  static class Errors {
    @ExceptionHandler
    ResponseEntity<String> denied(AccessDeniedException e) {
      return ResponseEntity.status(403).body("denied");
    }

    @ExceptionHandler
    ResponseEntity<String> anything(Exception e) {
      return ResponseEntity.status(
              e instanceof ErrorResponse known ? known.getStatusCode().value() : 500)
          .contentType(org.springframework.http.MediaType.TEXT_PLAIN)
          .body(e.getClass().getSimpleName());
    }
  }

  static class Vault {
    @PreAuthorize("false")
    public void open() {}

    @PostAuthorize("this.refuse()")
    public void peek() {}

    public boolean refuse() {
      throw new AccessDeniedException("by a rule of the application's own");
    }
  }

  @RestController
  static class Api {
    @Autowired App.Runs runs;
    @Autowired Vault vault;

    @PostMapping("/api/pay")
    Map<String, String> pay(@Valid @RequestBody Payment payment) {
      return Map.of("id", runs.next());
    }

    @PostMapping("/api/later")
    CompletableFuture<String> later() {
      return CompletableFuture.supplyAsync(runs::next);
    }

    @RequestMapping("/api/form")
    String form(@RequestParam String text, @RequestParam(defaultValue = "1") int count) {
      return runs.next() + " " + text;
    }

    @PostMapping("/api/part")
    String part(@RequestPart String note) {
      return runs.next() + " " + note;
    }

    @PostMapping("/api/throws")
    String fails() {
      throw new IllegalStateException(runs.next());
    }

    @PostMapping("/api/vault/{how}")
    void vault(@PathVariable String how) {
      runs.next();
      if (how.equals("open")) {
        vault.open();
      }
      vault.peek();
    }

    @Idempotent
    @CrossOrigin("https://a.example")
    @PostMapping("/cross")
    String cross() {
      return runs.next();
    }
  }

  @Validated
  @RestController
  static class Checked {
    @Autowired App.Runs runs;

    @PostAuthorize("false")
    @PostMapping("/api/after")
    String after() {
      return runs.next();
    }

    @PreAuthorize("#cents < 100")
    @PostMapping("/api/before")
    String before(@RequestParam @Positive int cents) {
      return runs.next();
    }
  }

  @RepositoryRestController
  static class Transfers {
    @Autowired App.Runs runs;

    @Idempotent
    @PostMapping("/accounts/{id}/transfers")
    ResponseEntity<String> transfer() {
      return ResponseEntity.ok(runs.next());
    }
  }

  @Idempotent
  @BasePathAwareController
  static class Reports {
    @Autowired App.Runs runs;

    @PostMapping("/reports")
    ResponseEntity<String> report() {
      return ResponseEntity.ok(runs.next());
    }
  }
}
