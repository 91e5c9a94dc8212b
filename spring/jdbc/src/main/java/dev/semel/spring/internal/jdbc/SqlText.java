package dev.semel.spring.internal.jdbc;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A statement of the application's. It is searched and not parsed, so what a function, a procedure
 * or a trigger does is not known.
 *
 * @param code the text in lower case, with a space for each character of a comment or within a
 *     string, so that a position means the same in both
 */
record SqlText(String text, String code) {
  private static final Pattern WRITE =
      Pattern.compile(
          "(?:^|[;(){=])\\s*+(?:insert|update|delete|merge|replace|call|do|copy|load|truncate"
              + "|create|alter|drop)\\b(?!\\s*\\()");

  private static final Pattern CALL = Pattern.compile("(?:^|[;{=])\\s*+call\\b");
  private static final Pattern NAME = Pattern.compile("[\\w$]+");
  private static final Pattern TABLE =
      Pattern.compile(
          "\\b(?:(?:insert|replace|(?<!key )update)(?:\\s+ignore)?(?:\\s+into)?|from|join)\\s+"
              + "(?:`?[\\w$]+`?\\.)?`?([\\w$]+)");

  /** Stands for the tables of a procedure, and is mentioned by every statement. */
  private static final String ANY_TABLE = "whatever a procedure writes";

  static SqlText of(String text, boolean isMySql) {
    char[] code = text.toCharArray();
    int at = 0;
    while (at < code.length) {
      char first = code[at];
      if (first == '\'' || (first == '"' && isMySql)) {
        at++;
        while (at < code.length && code[at] != first) {
          at = blank(code, at, at + (isMySql && code[at] == '\\' ? 2 : 1));
        }
        at++;
      } else if (first == '"' || first == '`') {
        int end = after(text, String.valueOf(first), at + 1);
        for (; at < end; at++) {
          code[at] = Character.toLowerCase(code[at]);
        }
      } else if (text.startsWith("/*", at)) {
        at = blank(code, at, after(text, "*/", at + 2));
      } else if (text.startsWith("--", at) || (first == '#' && isMySql)) {
        at = blank(code, at, after(text, "\n", at));
      } else {
        code[at++] = Character.toLowerCase(first);
      }
    }
    return new SqlText(text, new String(code));
  }

  boolean mayWrite() {
    return has(WRITE);
  }

  boolean isCall() {
    return has(CALL);
  }

  /** The tables that a statement of MySQL's writes, and perhaps some that it only reads. */
  List<String> writtenTables() {
    if (!mayWrite()) {
      return List.of();
    }
    return isCall()
        ? List.of(ANY_TABLE)
        : TABLE.matcher(code).results().map(table -> table.group(1)).toList();
  }

  boolean mentionsAny(Set<String> names) {
    return !names.isEmpty()
        && (names.contains(ANY_TABLE)
            || NAME.matcher(code).results().anyMatch(name -> names.contains(name.group())));
  }

  boolean has(Pattern pattern) {
    return pattern.matcher(code).find();
  }

  private static int after(String text, String end, int from) {
    int found = text.indexOf(end, from);
    return found < 0 ? text.length() : found + end.length();
  }

  private static int blank(char[] code, int from, int to) {
    Arrays.fill(code, from, Math.min(to, code.length), ' ');
    return to;
  }
}
