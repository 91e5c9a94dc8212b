package dev.semel.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.Settings;
import jakarta.servlet.FilterConfig;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.Map;
import org.junit.jupiter.api.Test;

class InitParametersTest {
  @Test
  void environmentVariablesAreExpandedOnce() {
    Config config =
        read(Map.of("store", "\n  redis://:${PASSWORD}@host\n"), Map.of("PASSWORD", "$1\\${X}"));

    assertThat(config.get(Settings.STORE)).isEqualTo("redis://:$1\\${X}@host");
  }

  @Test
  void missingVariableIsNamed() {
    assertThatThrownBy(() -> read(Map.of("store", "${URL}"), Map.of()))
        .hasMessageContaining("environment variable URL");
  }

  private static Config read(Map<String, String> parameters, Map<String, String> environment) {
    var config =
        (FilterConfig)
            Proxy.newProxyInstance(
                FilterConfig.class.getClassLoader(),
                new Class<?>[] {FilterConfig.class},
                (proxy, method, arguments) ->
                    arguments == null
                        ? Collections.enumeration(parameters.keySet())
                        : parameters.get((String) arguments[0]));
    return InitParameters.read(config, environment::get);
  }
}
