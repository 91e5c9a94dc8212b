package dev.semel.internal.content;

import com.fasterxml.jackson.core.JsonPointer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which fields make the key and which are ignored, as a tree of names. */
public final class FieldRules {
  public static final FieldRules NONE = new FieldRules();

  private final Map<String, FieldRules> children = new HashMap<>();
  private boolean ignored;
  private @Nullable String keyField;

  private FieldRules() {}

  /** A name is a JSON Pointer if it starts with a slash, and else a top-level name. */
  public static FieldRules of(List<String> keyFields, List<String> ignoreFields) {
    var root = new FieldRules();
    keyFields.forEach(name -> root.descend(name).keyField = name);
    ignoreFields.forEach(name -> root.descend(name).ignored = true);
    return root;
  }

  boolean hasChildren() {
    return !children.isEmpty();
  }

  FieldRules child(String name) {
    return children.isEmpty() ? NONE : children.getOrDefault(name, NONE);
  }

  FieldRules child(int index) {
    return children.isEmpty() ? NONE : child(Integer.toString(index));
  }

  boolean isIgnored() {
    return ignored;
  }

  /** The name under which this field was configured, if it is part of the key. */
  @Nullable String keyField() {
    return keyField;
  }

  private FieldRules descend(String name) {
    if (!name.startsWith("/")) {
      return children.computeIfAbsent(name, unused -> new FieldRules());
    }
    FieldRules node = this;
    for (var rest = JsonPointer.compile(name); !rest.matches(); rest = rest.tail()) {
      node = node.children.computeIfAbsent(rest.getMatchingProperty(), unused -> new FieldRules());
    }
    return node;
  }
}
