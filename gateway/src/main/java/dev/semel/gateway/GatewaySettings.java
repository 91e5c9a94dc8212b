package dev.semel.gateway;

import dev.semel.internal.settings.Setting;
import dev.semel.internal.settings.Values;
import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.interfaces.RSAPublicKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.security.converter.RsaKeyConverters;
import org.springframework.security.core.userdetails.UserDetails;

/** The settings that only the runnable gateway has. */
final class GatewaySettings {
  private static final List<Setting<?>> ALL = new ArrayList<>();

  static final Setting<String> CONFIG =
      add("config", "", text -> text, "A YAML file with settings.");
  static final Setting<List<URI>> UPSTREAM =
      add(
          "upstream",
          "",
          text -> items(text).map(GatewaySettings::origin).distinct().toList(),
          "The service: the scheme, host and port of each of its servers.");
  static final Setting<String> HEALTH_PATH =
      add(
          "health-path",
          "/",
          GatewaySettings::path,
          "What several upstreams are asked for each second. One that gives a 5xx or no answer is"
              + " passed over.");
  static final Setting<Integer> PORT =
      add("port", "8080", GatewaySettings::port, "The port for clients. 0 takes a free one.");
  static final Setting<InetAddress> HOST =
      add("host", "127.0.0.1", GatewaySettings::address, "The address for clients.");
  static final Setting<Integer> MANAGEMENT_PORT =
      add(
          "management-port",
          "0",
          GatewaySettings::port,
          "The port for health, metrics and the operators' page. 0 takes a free one.");
  static final Setting<InetAddress> MANAGEMENT_HOST =
      add(
          "management-host",
          "127.0.0.1",
          GatewaySettings::address,
          "The address of the management port. Beyond loopback it needs management-users.");
  static final Setting<List<UserDetails>> MANAGEMENT_USERS =
      add(
          "management-users",
          "",
          SignIn::users,
          "Who may use the management port, each as name:password or name:bcrypt-hash.");
  static final Setting<String> MANAGEMENT_ACCESS =
      add(
          "management-access",
          "unrestricted",
          GatewaySettings::access,
          "What operators may do: read-only or unrestricted.");
  static final Setting<Optional<Path>> TLS_CERT =
      add(
          "tls-cert",
          "",
          optional(GatewaySettings::certificates),
          "A PEM file with the certificate chain for both ports. It turns on HTTPS and HTTP/2.");
  static final Setting<Optional<Path>> TLS_KEY =
      add(
          "tls-key",
          "",
          optional(GatewaySettings::privateKey),
          "A PEM file with the certificate's private key, not encrypted.");
  static final Setting<Boolean> ACCESS_LOG =
      add(
          "access-log",
          "false",
          Values::flag,
          "Whether each request is logged, with its outcome and reference.");
  static final Setting<Duration> CLIENT_TIMEOUT =
      add(
          "client-timeout",
          "30s",
          Values.duration("100ms"),
          "How long a client may pause while it sends a body or reads an answer.");
  static final Setting<Duration> TIMEOUT =
      add(
          "timeout",
          "60s",
          Values.duration("1ms"),
          "How long the upstream may take to begin its answer, or pause in a guarded one.");
  static final Setting<Duration> CONNECT_TIMEOUT =
      add(
          "connect-timeout",
          "5s",
          Values.duration("1ms"),
          "How long a connection to the upstream may take to open.");
  static final Setting<Duration> KEEP_ALIVE =
      add(
          "keep-alive",
          "1s",
          Values.duration("0s"),
          "How long an idle connection to the upstream may be used again. Keep it under the"
              + " upstream's own limit.");
  static final Setting<Boolean> PRESERVE_HOST =
      add(
          "preserve-host",
          "false",
          Values::flag,
          "Whether the upstream gets the client's Host header, in place of its own name.");
  static final Setting<List<IpSubnetFilterRule>> TRUSTED_PROXIES =
      add(
          "trusted-proxies",
          "",
          text -> items(text).map(GatewaySettings::network).toList(),
          "Addresses or networks, such as 10.0.0.0/8, whose forwarding headers are passed on.");
  static final Setting<Optional<String>> JWT_ISSUER =
      add(
          "jwt-issuer",
          "",
          optional(text -> text),
          "The issuer that tokens must name. Without jwt-jwks or jwt-key, signing keys are found"
              + " from this URL.");
  static final Setting<Optional<URI>> JWT_JWKS =
      add(
          "jwt-jwks",
          "",
          optional(GatewaySettings::url),
          "The URL of the JWK set that verifies tokens.");
  static final Setting<Optional<RSAPublicKey>> JWT_KEY =
      add(
          "jwt-key",
          "",
          optional(GatewaySettings::publicKey),
          "A PEM file with the RSA public key that verifies RS256 tokens.");
  static final Setting<Optional<String>> JWT_AUDIENCE =
      add("jwt-audience", "", optional(text -> text), "The audience that tokens must name.");
  static final Setting<String> JWT_CLAIM =
      add("jwt-claim", "sub", text -> text, "The claim that names the caller.");

  private GatewaySettings() {}

  static List<Setting<?>> all() {
    return List.copyOf(ALL);
  }

  /** No message repeats the text, which may hold a password. */
  static URI url(String text) {
    try {
      var url = new URI(text);
      if (url.getHost() != null
          && url.getPort() <= 65535
          && url.getPort() != 0
          && String.valueOf(url.getScheme()).matches("(?i)https?")) {
        return url;
      }
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(
          "it is not a URL such as http://127.0.0.1:3000: " + e.getReason(), e);
    }
    throw new IllegalArgumentException(
        "it must be a URL such as http://127.0.0.1:3000, with no underscore in the host's name");
  }

  private static URI origin(String text) {
    URI url = url(text);
    if (url.getRawUserInfo() != null
        || !url.getRawPath().matches("/?")
        || url.getRawQuery() != null
        || url.getRawFragment() != null) {
      throw new IllegalArgumentException(
          "requests keep their own path and credentials, so give only a scheme, host and port");
    }
    return URI.create(url.getScheme().toLowerCase(Locale.ROOT) + "://" + url.getRawAuthority());
  }

  private static int port(String text) {
    if (!text.matches("\\d{1,5}") || Integer.parseInt(text) > 65535) {
      throw new IllegalArgumentException("'" + text + "' is not a number from 0 to 65535");
    }
    return Integer.parseInt(text);
  }

  private static InetAddress address(String text) {
    try {
      return InetAddress.getAllByName(text)[0];
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException("'" + text + "' is not an address such as 0.0.0.0", e);
    }
  }

  private static String access(String text) {
    if (!text.matches("(?i)read-only|unrestricted")) {
      throw new IllegalArgumentException("'" + text + "' is not read-only or unrestricted");
    }
    return text;
  }

  private static Stream<String> items(String text) {
    return Stream.of(text.split("[,\\s]+", -1)).filter(item -> !item.isEmpty());
  }

  private static String path(String text) {
    if (!text.matches("/[!-~]*")) {
      throw new IllegalArgumentException("it must be a path such as /health");
    }
    return text;
  }

  private static Path certificates(String file) {
    return pem(file, PemContent::getCertificates, "a certificate");
  }

  private static Path privateKey(String file) {
    return pem(file, PemContent::getPrivateKey, "a private key that is not encrypted");
  }

  private static Path pem(String file, Consumer<PemContent> reader, String content) {
    try {
      reader.accept(PemContent.load(Path.of(file)));
      return Path.of(file).toAbsolutePath();
    } catch (IOException | RuntimeException e) {
      throw new IllegalArgumentException("it does not name a readable PEM file with " + content, e);
    }
  }

  private static IpSubnetFilterRule network(String text) {
    String[] parts = text.split("/", 2);
    InetAddress address = NetUtil.createInetAddressFromIpAddressString(parts[0]);
    if (address == null || (parts.length == 2 && !parts[1].matches("\\d{1,3}"))) {
      throw new IllegalArgumentException(
          "'" + text + "' is not an address, or a network such as 10.0.0.0/8");
    }
    int bits = parts.length == 2 ? Integer.parseInt(parts[1]) : address.getAddress().length * 8;
    return new IpSubnetFilterRule(address, bits, IpFilterRuleType.ACCEPT);
  }

  private static RSAPublicKey publicKey(String file) {
    try (InputStream pem = Files.newInputStream(Path.of(file))) {
      return RsaKeyConverters.x509().convert(pem);
    } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new IllegalArgumentException(
          "'" + file + "' is not a readable PEM file with an RSA public key", e);
    }
  }

  private static <T> Function<String, Optional<T>> optional(Function<String, T> parser) {
    return text -> text.isEmpty() ? Optional.empty() : Optional.of(parser.apply(text));
  }

  private static <T> Setting<T> add(
      String name, String fallback, Function<String, T> parser, String description) {
    var setting = new Setting<>(name, fallback, false, parser, description);
    ALL.add(setting);
    return setting;
  }
}
