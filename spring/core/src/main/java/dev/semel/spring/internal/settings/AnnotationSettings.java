package dev.semel.spring.internal.settings;

import dev.semel.internal.settings.Setting;
import dev.semel.internal.settings.Settings;
import java.lang.annotation.Annotation;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.env.Environment;
import org.springframework.util.ObjectUtils;

/** Reads the attributes of an annotation that are settings, and that the user has given. */
public final class AnnotationSettings {
  private AnnotationSettings() {}

  public static Map<String, String> of(Annotation annotation, Environment environment) {
    Map<String, String> given = new TreeMap<>();
    Set<String> settings = Settings.all().stream().map(Setting::name).collect(Collectors.toSet());
    AnnotationUtils.getAnnotationAttributes(annotation)
        .forEach(
            (attribute, value) -> {
              String name =
                  attribute.equals("waitFor")
                      ? "wait"
                      : attribute.replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
              if (settings.contains(name)
                  && !Objects.deepEquals(
                      value, AnnotationUtils.getDefaultValue(annotation, attribute))) {
                String text =
                    value instanceof String one
                        ? one
                        : Stream.of(ObjectUtils.toObjectArray(value))
                            .map(
                                item ->
                                    item instanceof Class<?> type
                                        ? type.getName()
                                        : item.toString())
                            .collect(Collectors.joining(","));
                given.put(name, environment.resolveRequiredPlaceholders(text));
              }
            });
    return given;
  }
}
