package dev.semel.gateway;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.UserDetailsRepositoryReactiveAuthenticationManager;
import org.springframework.security.core.userdetails.MapReactiveUserDetailsService;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.crypto.bcrypt.BCrypt;
import org.springframework.security.crypto.bcrypt.BCryptPasswordEncoder;
import org.springframework.security.web.server.authentication.AuthenticationWebFilter;
import org.springframework.security.web.server.authentication.HttpBasicServerAuthenticationEntryPoint;
import org.springframework.security.web.server.authentication.ServerAuthenticationEntryPointFailureHandler;
import org.springframework.security.web.server.authentication.ServerHttpBasicAuthenticationConverter;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Asks for a name and password on the management port, if there are users, except for probes. */
final class SignIn implements WebFilter, Ordered {
  private static final List<String> PROBES =
      List.of("/actuator/health/liveness", "/actuator/health/readiness");

  /** The least, for a password that the process has been given in the clear anyway. */
  private static final int BCRYPT_COST = 4;

  private final @Nullable WebFilter basic;

  SignIn(Options options) {
    List<UserDetails> users = options.get(GatewaySettings.MANAGEMENT_USERS);
    basic = users.isEmpty() ? null : basic(users);
  }

  /** Reads the setting. No message repeats the text. */
  static List<UserDetails> users(String text) {
    List<UserDetails> users =
        Stream.of(text.split("[,\r\n]", -1))
            .filter(item -> !item.isBlank())
            .map(SignIn::user)
            .toList();
    if (users.stream().map(user -> user.getUsername().toLowerCase(Locale.ROOT)).distinct().count()
        < users.size()) {
      throw new IllegalArgumentException("two users have the same name");
    }
    return users;
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    return basic != null
            && Proxy.isOnManagementPort(exchange)
            && !PROBES.contains(exchange.getRequest().getPath().value())
        ? basic.filter(exchange, chain)
        : chain.filter(exchange);
  }

  private static UserDetails user(String item) {
    String[] parts = item.strip().split("\\s*:\\s*", 2);
    if (parts.length < 2 || parts[0].isEmpty() || parts[1].isEmpty()) {
      throw new IllegalArgumentException("give name:password for each user, with commas between");
    }
    boolean hashed = parts[1].matches("\\$2[aby]\\$\\d\\d\\$[./A-Za-z0-9]{53}");
    if (!hashed && parts[1].matches("(\\$\\w+\\$|\\{SHA}).*")) {
      throw new IllegalArgumentException("a hash must be bcrypt, as htpasswd -nB makes it");
    }
    String hash = hashed ? parts[1] : BCrypt.hashpw(parts[1], BCrypt.gensalt(BCRYPT_COST));
    return User.withUsername(parts[0]).password(hash).build();
  }

  private static WebFilter basic(List<UserDetails> users) {
    var passwords =
        new UserDetailsRepositoryReactiveAuthenticationManager(
            new MapReactiveUserDetailsService(users));
    passwords.setPasswordEncoder(new BCryptPasswordEncoder(BCRYPT_COST));
    var challenge = new HttpBasicServerAuthenticationEntryPoint();
    challenge.setRealm("Semel");
    var header = new ServerHttpBasicAuthenticationConverter();
    var filter = new AuthenticationWebFilter(passwords);
    // The filter would let a request with no credentials through.
    filter.setServerAuthenticationConverter(
        exchange ->
            header
                .convert(exchange)
                .switchIfEmpty(Mono.error(() -> new BadCredentialsException("No password"))));
    filter.setAuthenticationFailureHandler(
        new ServerAuthenticationEntryPointFailureHandler(challenge));
    return filter;
  }
}
