package dev.semel.spring.internal.settings;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.Listener;
import dev.semel.ResumeContext;
import dev.semel.internal.settings.Choice;
import dev.semel.internal.settings.Setting;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.settings.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.util.unit.DataSize;

/**
 * Writes the file from which an IDE completes the {@code semel.*} properties. The build calls it.
 */
public final class IdeMetadata {
  private static final Map<Setting<?>, Class<?>> HOOKS =
      Map.of(Settings.LISTENER, Listener.class, Settings.RESUME_CONTEXT, ResumeContext.class);

  /** Each of these has a servlet form and a reactive one. */
  private static final List<Setting<?>> WEB_HOOKS =
      List.of(Settings.CALLER_RESOLVER, Settings.PROBLEM_WRITER, Settings.RECONCILER);

  private IdeMetadata() {}

  /** Takes the path of the file. */
  public static void main(String[] arguments) throws IOException {
    ObjectNode file = JsonNodeFactory.instance.objectNode();
    ArrayNode properties = file.putArray("properties");
    ArrayNode hints = file.putArray("hints");
    for (Setting<?> setting :
        Stream.concat(StarterSettings.all().stream(), Settings.all().stream()).toList()) {
      String name = "semel." + setting.name();
      ObjectNode property =
          properties
              .addObject()
              .put("name", name)
              .put("type", typeOf(setting.initial()))
              .put("description", setting.description());
      // The starter guards no path until it is given one.
      if (!setting.fallback().isEmpty() && !setting.equals(Settings.PATHS)) {
        property.put("defaultValue", setting.fallback());
      }
      ObjectNode hint = hintFor(setting);
      if (!hint.isEmpty()) {
        hints.add(hint.put("name", name));
      }
    }
    properties
        .addObject()
        .put("name", "semel.routes")
        .put(
            "type",
            "java.util.Map<java.lang.String,java.util.Map<java.lang.String,java.lang.String>>")
        .put(
            "description",
            "Routes by name, each with its paths and the settings in which it differs.");
    Files.writeString(Path.of(arguments[0]), file.toPrettyString() + "\n");
  }

  private static String typeOf(Object value) {
    if (value instanceof Collection) {
      return "java.util.List<java.lang.String>";
    }
    return (value instanceof Long ? DataSize.class : value.getClass()).getName();
  }

  private static ObjectNode hintFor(Setting<?> setting) {
    ObjectNode hint = JsonNodeFactory.instance.objectNode();
    wordsOf(setting).forEach(word -> hint.withArray("values").addObject().put("value", word));
    if (setting.equals(Settings.STORE)) {
      hint.withArray("providers").addObject().put("name", "any");
    } else if (HOOKS.containsKey(setting) || WEB_HOOKS.contains(setting)) {
      hint.withArray("providers")
          .addObject()
          .put("name", "class-reference")
          .putObject("parameters")
          .put("target", HOOKS.getOrDefault(setting, Object.class).getName());
    }
    return hint;
  }

  private static List<String> wordsOf(Setting<?> setting) {
    if (setting.parser() instanceof Choice choice) {
      return choice.words();
    }
    if (setting.equals(Settings.STORE)) {
      return List.of("memory", "redis", "datasource");
    }
    return setting.equals(Settings.METHODS) ? Values.WRITE_METHODS : List.of();
  }
}
