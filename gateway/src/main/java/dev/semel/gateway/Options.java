package dev.semel.gateway;

import static dev.semel.gateway.GatewaySettings.JWT_AUDIENCE;
import static dev.semel.gateway.GatewaySettings.JWT_CLAIM;
import static dev.semel.gateway.GatewaySettings.JWT_ISSUER;
import static dev.semel.gateway.GatewaySettings.JWT_JWKS;
import static dev.semel.gateway.GatewaySettings.JWT_KEY;
import static dev.semel.gateway.GatewaySettings.MANAGEMENT_HOST;
import static dev.semel.gateway.GatewaySettings.MANAGEMENT_PORT;
import static dev.semel.gateway.GatewaySettings.MANAGEMENT_USERS;
import static dev.semel.gateway.GatewaySettings.PORT;
import static dev.semel.gateway.GatewaySettings.TLS_CERT;
import static dev.semel.gateway.GatewaySettings.TLS_KEY;
import static dev.semel.gateway.GatewaySettings.UPSTREAM;

import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.Setting;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the user asked for, checked before anything starts. */
final class Options {
  private final Config config = new Config();

  /** Only a key marks a POST as a write: searches, GraphQL and git all read by POST. */
  static final Map<String, String> DEFAULTS = Map.of("paths", "/**", "missing-key", "pass");

  private final Map<String, String> guard = new TreeMap<>(DEFAULTS);

  Options(List<String> flags, Map<String, String> environment) {
    Arguments.withFile(flags, environment).forEach(this::set);
    if (get(UPSTREAM).isEmpty()) {
      throw new SettingException(
          "Name the service to guard, as in --upstream http://127.0.0.1:3000. See --help.");
    }
    Stream.concat(Stream.of(config), config.routes().values().stream())
        .forEach(Options::refuseWhatNeedsAHandler);
    if (get(Settings.PATHS).isEmpty() && config.routes().isEmpty()) {
      throw new SettingException(
          "'paths' is empty, so the gateway would guard nothing. Leave it out to guard all paths.");
    }
    checkPorts();
    checkTokens();
    if (get(TLS_CERT).isPresent() != get(TLS_KEY).isPresent()) {
      throw new SettingException("Give --tls-cert and --tls-key together.");
    }
    if (guard.getOrDefault(Settings.STORE.name(), "").isBlank()) {
      throw new SettingException(
          "Name a store for the keys, as in --store redis://127.0.0.1:6379. For a trial there is"
              + " --store memory, which forgets them when the gateway stops.");
    }
  }

  <T> T get(Setting<T> setting) {
    return config.get(setting);
  }

  /** The texts that are meant for the starter, by the names of their settings. */
  Map<String, String> guard() {
    return guard;
  }

  boolean verifiesTokens() {
    return get(JWT_ISSUER).isPresent() || get(JWT_JWKS).isPresent() || get(JWT_KEY).isPresent();
  }

  private void set(String name, String text) {
    Setting<?> setting = Arguments.KNOWN.get(name);
    if (setting == null) {
      config.set(name, text);
    } else {
      config.set(setting, text);
    }
    if (setting == null || !GatewaySettings.all().contains(setting)) {
      guard.put(name, text);
    }
  }

  private static void refuseWhatNeedsAHandler(Config route) {
    if (route.get(Settings.TRANSACTIONAL)) {
      throw new SettingException(
          "'transactional' cannot hold for a gateway, which has no part in the upstream's"
              + " transactions. Leave it out.");
    }
    if (route.get(Settings.UNKNOWN_OUTCOME).equals("resume")) {
      throw new SettingException(
          "'unknown-outcome' cannot be resume for a gateway, which knows none of the upstream's"
              + " steps. Use hold, or rerun if the upstream drops repeats of a derived key.");
    }
  }

  private void checkPorts() {
    if (get(PORT) != 0 && get(PORT).equals(get(MANAGEMENT_PORT))) {
      throw new SettingException("--management-port must differ from --port.");
    }
    if (!get(MANAGEMENT_HOST).isLoopbackAddress() && get(MANAGEMENT_USERS).isEmpty()) {
      throw new SettingException(
          "A management port beyond loopback needs a sign-in. Set SEMEL_MANAGEMENT_USERS to"
              + " name:password, or leave --management-host out.");
    }
    for (URI upstream : get(UPSTREAM)) {
      if (upstream.getHost().matches("(?i)localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0")
          && List.of(get(PORT), get(MANAGEMENT_PORT)).contains(upstream.getPort())) {
        throw new SettingException(
            "--upstream names a port of the gateway itself. Give the gateway another --port or"
                + " --management-port.");
      }
    }
  }

  private void checkTokens() {
    if (get(JWT_JWKS).isPresent() && get(JWT_KEY).isPresent()) {
      throw new SettingException("Give --jwt-jwks or --jwt-key, not both.");
    }
    if (!verifiesTokens() && (get(JWT_AUDIENCE).isPresent() || config.isSet(JWT_CLAIM))) {
      throw new SettingException(
          "Tokens cannot be verified without --jwt-issuer, --jwt-jwks or --jwt-key.");
    }
    if (get(JWT_CLAIM).isEmpty()) {
      throw new SettingException("Bad value for 'jwt-claim': give a claim's name, such as sub");
    }
    if (get(JWT_JWKS).isEmpty() && get(JWT_KEY).isEmpty()) {
      try {
        get(JWT_ISSUER).ifPresent(GatewaySettings::url);
      } catch (IllegalArgumentException e) {
        throw new SettingException(
            "Bad value for 'jwt-issuer': it must be a URL, unless --jwt-jwks or --jwt-key is given",
            e);
      }
    }
  }
}
