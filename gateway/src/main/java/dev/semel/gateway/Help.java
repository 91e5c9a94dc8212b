package dev.semel.gateway;

import dev.semel.internal.settings.Setting;
import dev.semel.internal.settings.Settings;
import java.util.Comparator;
import java.util.stream.Collectors;

/** What {@code --help} prints. */
final class Help {
  /** At most 24 lines of 80 characters. */
  static final String USAGE =
      """
      Semel's gateway makes the POST and PATCH requests of any service safe to repeat.

        gateway --upstream http://127.0.0.1:3000 --store memory [--name value]...

        --upstream URL,URL       The service to guard: one server, or several
        --store URL              redis://..., jdbc:postgresql://..., or memory to try
        --port 8080              Where clients connect
        --host 127.0.0.1         0.0.0.0 lets other machines connect
        --config FILE            Settings in YAML, by the names of these flags
        --timeout 60s            How long the upstream may take to answer
        --management-port 0      Health, metrics and the operators' page (0: any port)
        --jwt-issuer URL         Take the caller from a verified JWT. Otherwise it is
                                 the Authorization or X-Api-Key header.
        --missing-key pass       For no Idempotency-Key: pass, reject or hash-body
        --retention 24h          How long a key is remembered
        --exclude-paths LIST     Paths to leave alone, such as '/search,/auth/**'
        --routes.NAME.SETTING V  For some paths only: --routes.pay.paths '/pay/**'
                                 --routes.pay.missing-key reject
        --help settings          Lists every setting

      Each flag is also an environment variable: SEMEL_UPSTREAM, SEMEL_MISSING_KEY,
      SEMEL_ROUTES_PAY_PATHS. The manual is docs/gateway.md.
      """;

  /** Transactions and steps are a matter for code that runs inside the service. */
  private static final String FOR_HANDLERS = "transactional|isolation|fail-on|.*resume.*";

  private Help() {}

  static String settings() {
    return Arguments.KNOWN.values().stream()
        .filter(setting -> !setting.name().matches(FOR_HANDLERS))
        .sorted(Comparator.comparing(Setting::name))
        .map(
            setting ->
                "--%s %s%s%n    %s%n"
                    .formatted(
                        setting.name(),
                        fallback(setting),
                        setting.perRoute() ? "   (also per route)" : "",
                        setting.description()))
        .collect(Collectors.joining());
  }

  private static String fallback(Setting<?> setting) {
    if (setting.equals(Settings.STORE) || setting.equals(GatewaySettings.UPSTREAM)) {
      return "(required)";
    }
    return Options.DEFAULTS.getOrDefault(
        setting.name(), setting.fallback().isEmpty() ? "(none)" : setting.fallback());
  }
}
