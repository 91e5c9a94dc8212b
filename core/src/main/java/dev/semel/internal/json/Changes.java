package dev.semel.internal.json;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What reading did to a stored result, found by writing it again. A mapper gives a field that it
 * does not find a default, so a field that was renamed would read as 0 or null.
 *
 * <p>Members are compared by name, over all items of an array at once, since a set has no order.
 * Values may differ, as the format of a date or a computed field does, but must not vanish.
 */
final class Changes {
  private static final ObjectReader TREES =
      new ObjectMapper().reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private record Member(String name, JsonNode value) {}

  private final List<Member> dropped = new ArrayList<>();
  private final List<Member> added = new ArrayList<>();
  private final List<String> damaged = new ArrayList<>();

  Changes(byte[] stored, byte[] writtenAgain) {
    if (Arrays.equals(stored, writtenAgain)) {
      return;
    }
    try {
      compare("", List.of(TREES.readTree(stored)), List.of(TREES.readTree(writtenAgain)));
    } catch (IOException mapperWritesAnotherFormat) {
      return;
    }
  }

  /**
   * Why the result that was read is not the one that was stored, or null. A value that appears
   * under another name, as through an alias, was neither dropped nor added.
   *
   * @param mayDrop whether the type may have lost fields since
   */
  @Nullable String fault(boolean mayDrop) {
    if (!damaged.isEmpty()) {
      return "the value of " + names(damaged) + " is lost in reading";
    }
    List<String> gone =
        without(dropped, added).stream()
            .filter(member -> !member.value().isNull())
            .map(Member::name)
            .toList();
    List<String> made = without(added, dropped).stream().map(Member::name).toList();
    if (gone.isEmpty() || (mayDrop && made.isEmpty())) {
      return null;
    }
    return "it has "
        + names(gone)
        + (made.isEmpty() ? ", which the type lacks" : " where the type has " + names(made))
        + ". If a field was renamed, give it a @JsonAlias with its old name";
  }

  /**
   * Why JSON that a person has written is not of the type, or null. A member that is null may be
   * left out.
   */
  @Nullable String misfit() {
    List<String> unknown = without(dropped, added).stream().map(Member::name).toList();
    List<String> missing =
        without(added, dropped).stream()
            .filter(member -> member.value().isNumber())
            .map(Member::name)
            .toList();
    if (!unknown.isEmpty()) {
      return "the type has no " + names(unknown);
    }
    return missing.isEmpty() ? null : "it lacks " + names(missing);
  }

  private void compare(String name, List<JsonNode> stored, List<JsonNode> read) {
    if (stored.size() != read.size()) {
      List<Member> before = stored.stream().map(value -> new Member(name, value)).toList();
      List<Member> after = read.stream().map(value -> new Member(name, value)).toList();
      dropped.addAll(without(before, after));
      added.addAll(without(after, before));
      return;
    }
    if (blanks(read) > blanks(stored) || losesFraction(stored, read)) {
      damaged.add(name);
      return;
    }
    Map<String, List<JsonNode>> before = new LinkedHashMap<>();
    Map<String, List<JsonNode>> after = new LinkedHashMap<>();
    stored.forEach(value -> collectMembers(value, before));
    read.forEach(value -> collectMembers(value, after));
    after.keySet().forEach(member -> before.putIfAbsent(member, List.of()));
    before.forEach(
        (member, values) -> compare(member, values, after.getOrDefault(member, List.of())));
  }

  private static void collectMembers(JsonNode value, Map<String, List<JsonNode>> members) {
    if (value.isArray()) {
      value.forEach(item -> collectMembers(item, members));
    }
    for (Map.Entry<String, JsonNode> member : value.properties()) {
      members.computeIfAbsent(member.getKey(), name -> new ArrayList<>()).add(member.getValue());
    }
  }

  /** False is no blank: it is too often computed, and then may rightly change. */
  private static long blanks(List<JsonNode> values) {
    return values.stream()
        .filter(
            value ->
                value.isNull()
                    || (value.isNumber() && value.decimalValue().signum() == 0)
                    || (value.isTextual() && value.textValue().isEmpty())
                    || (value.isArray() && value.isEmpty()))
        .count();
  }

  /** Jackson reads 12.5 into a whole number as 12. */
  private static boolean losesFraction(List<JsonNode> stored, List<JsonNode> read) {
    for (int i = 0; i < stored.size(); i++) {
      if (stored.get(i).isFloatingPointNumber() && read.get(i).isIntegralNumber()) {
        BigDecimal exact = stored.get(i).decimalValue();
        BigDecimal whole = read.get(i).decimalValue();
        if (exact.compareTo(whole) != 0
            && exact.setScale(0, RoundingMode.DOWN).compareTo(whole) == 0
            && !read.contains(stored.get(i))) {
          return true;
        }
      }
    }
    return false;
  }

  /** The members that are left when each of the others has cancelled one of equal value. */
  private static List<Member> without(List<Member> members, List<Member> others) {
    Map<JsonNode, Integer> unpaired = new HashMap<>();
    others.forEach(other -> unpaired.merge(other.value(), 1, Integer::sum));
    List<Member> left = new ArrayList<>();
    for (Member member : members) {
      if (unpaired.merge(member.value(), -1, Integer::sum) < 0) {
        left.add(member);
      }
    }
    return left;
  }

  /** A name may be a map's key, and so a user's text. Only what looks like a field is logged. */
  private static String names(List<String> names) {
    return names.stream()
        .map(name -> name.matches("[\\p{L}_][\\p{L}\\d_-]{0,63}") ? "'" + name + "'" : "a field")
        .distinct()
        .limit(5)
        .collect(joining(", "));
  }
}
