package dev.semel.gateway;

import dev.semel.internal.settings.SettingException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/**
 * Reads a YAML file into texts, by dotted names. Each value stays as it was typed, where Spring's
 * loader would make 8 of 010. No message repeats a value, which may be a password.
 */
final class ConfigFile {
  private static final int LONGEST_NAME = 200;

  private ConfigFile() {}

  static Map<String, String> read(String file) {
    Map<String, String> texts = new LinkedHashMap<>();
    try (var reader = Files.newBufferedReader(Path.of(file))) {
      Node root = new Yaml(new LoaderOptions()).compose(reader);
      if (root instanceof MappingNode settings) {
        collect("", settings, texts);
      } else if (root != null) {
        throw mistake(root);
      }
    } catch (MarkedYAMLException e) {
      throw new SettingException(
          "Line %d is not YAML. Indent with spaces, write one document, and put quotes around a value that starts with * or holds { or ': '."
              .formatted(e.getProblemMark().getLine() + 1),
          e);
    } catch (IOException | InvalidPathException | YAMLException e) {
      throw new SettingException("It is not a readable file in UTF-8. Check --config.", e);
    }
    return texts;
  }

  private static void collect(String prefix, MappingNode settings, Map<String, String> texts) {
    for (NodeTuple setting : settings.getValue()) {
      String name = prefix + text(setting.getKeyNode());
      Node value = setting.getValueNode();
      if (value instanceof MappingNode inner && name.length() < LONGEST_NAME) {
        collect(name + ".", inner, texts);
        continue;
      }
      List<Node> items = value instanceof SequenceNode list ? list.getValue() : List.of(value);
      if (texts.put(name, items.stream().map(ConfigFile::text).collect(Collectors.joining(",")))
          != null) {
        throw new SettingException("'" + name + "' is given twice.");
      }
    }
  }

  private static String text(Node node) {
    if (node instanceof ScalarNode scalar) {
      return scalar.getValue().strip();
    }
    throw mistake(node);
  }

  private static SettingException mistake(Node node) {
    return new SettingException(
        "Line %d is not a setting in YAML, such as 'port: 8080'."
            .formatted(node.getStartMark().getLine() + 1));
  }
}
