package dev.semel.internal.run;

import dev.semel.internal.settings.Config;

/** Policies as a route's settings make them. */
final class Policies {
  private Policies() {}

  /** Each setting is {@code name=value}. */
  static Policy of(Policy.KeySource key, String... settings) {
    Config config = new Config().child();
    for (String setting : settings) {
      String[] pair = setting.split("=", 2);
      config.set(pair[0], pair[1]);
    }
    Policy policy = Policy.of(config);
    return policy.forKey(key, policy.retention(), policy.unsettledRetention());
  }
}
