package dev.semel.servlet;

import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import jakarta.servlet.FilterConfig;
import java.util.Collections;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads settings from a filter's init parameters. */
final class InitParameters {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{([^}]*)}");

  private InitParameters() {}

  static Config read(FilterConfig filterConfig, Function<String, @Nullable String> environment) {
    var config = new Config();
    for (String name : Collections.list(filterConfig.getInitParameterNames())) {
      config.set(
          name,
          VARIABLE
              .matcher(filterConfig.getInitParameter(name))
              .replaceAll(
                  variable -> {
                    String value = environment.apply(variable.group(1).strip());
                    if (value == null) {
                      throw new SettingException(
                          "'"
                              + name
                              + "' needs the environment variable "
                              + variable.group(1)
                              + ", which is not set");
                    }
                    return Matcher.quoteReplacement(value);
                  }));
    }
    return config;
  }
}
