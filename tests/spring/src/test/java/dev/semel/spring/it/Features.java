package dev.semel.spring.it;

import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;

/**
 * The class path holds every library that the starter knows. This keeps their auto-configuration
 * out unless {@code features} names them, by words that hold on Boot 3 and 4 alike.
 */
public class Features implements AutoConfigurationImportFilter, EnvironmentAware {
  private static final Map<String, String> CLASSES =
      Map.of(
          "redis",
          "redis",
          "jpa",
          "jdbc|jpa|hibernate|sql|datasource",
          "security",
          "security|oauth2",
          "actuator",
          "actuate|health|metrics|micrometer",
          "tracing",
          "brave",
          "prometheus",
          "prometheus",
          "springdoc",
          "springdoc",
          "rest",
          "data\\.rest|hateoas",
          "gateway",
          "\\.cloud\\.");

  private String wanted;

  @Override
  public void setEnvironment(Environment environment) {
    wanted = environment.getProperty("features", "");
  }

  @Override
  public boolean[] match(String[] names, AutoConfigurationMetadata metadata) {
    var keep = new boolean[names.length];
    for (int i = 0; i < names.length; i++) {
      String name = String.valueOf(names[i]).toLowerCase(Locale.ROOT);
      keep[i] =
          name.startsWith("dev.semel.spring.internal.jdbc.")
              || CLASSES.entrySet().stream()
                  .allMatch(
                      feature ->
                          wanted.contains(feature.getKey())
                              || !Pattern.compile(feature.getValue()).matcher(name).find());
    }
    return keep;
  }
}
