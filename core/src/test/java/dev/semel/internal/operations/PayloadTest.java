package dev.semel.internal.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.json.Mappers;
import dev.semel.internal.json.Payload;
import dev.semel.internal.record.Fingerprint;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PayloadTest {
  private final Mappers mappers = Mappers.of(null, List.of());

  private Fingerprint of(Object payload) {
    return Payload.fingerprint(mappers, payload, List.of("_csrf"));
  }

  /** As a node stores it that knows nothing of the detail. */
  private Fingerprint bare(Object payload) {
    return of(payload).detailed(new byte[0], null);
  }

  /** The same tree for one seed, but for the amount at its end and the names of added nulls. */
  private static Object tree(Random random, int depth, int amount, String... addedNulls) {
    Map<String, Object> members = new LinkedHashMap<>();
    for (int i = random.nextInt(5); i > 0; i--) {
      int kind = random.nextInt(3);
      members.put("m" + random.nextInt(6), kind == 0 ? null : kind == 1 ? "n" : random.nextInt());
    }
    Arrays.stream(addedNulls).forEach(name -> members.put(name, null));
    Object inner = depth == 0 ? amount : tree(random, depth - 1, amount, addedNulls);
    members.put("inner", random.nextBoolean() ? inner : List.of(inner));
    return members;
  }

  @Test
  void nullMembersNeverCountAndValuesAlwaysDo() {
    for (int seed = 0; seed < 200; seed++) {
      Object first = tree(new Random(seed), seed % 4, 1);
      Object wider = tree(new Random(seed), seed % 4, 1, "note", "tip");
      Object other = tree(new Random(seed), seed % 4, 2, "note");

      assertThat(
              List.of(
                  of(wider).matches(of(first)),
                  of(first).matches(of(wider)),
                  of(wider).matches(bare(first)),
                  of(other).matches(of(first)),
                  of(other).matches(bare(first))))
          .as("seed %d", seed)
          .containsExactly(true, true, true, false, false);
    }
  }

  @Test
  void nullInArrayCounts() {
    assertThat(of(Arrays.asList(1, null)).matches(of(List.of(1)))).isFalse();
  }

  @Test
  void newNullIsFoundAmongManyOldOnes() {
    Map<String, Object> payload = new LinkedHashMap<>();
    for (int i = 0; i < 200; i++) {
      payload.put("old" + i, null);
    }
    Fingerprint stored = bare(payload);
    payload.put("new", null);

    assertThat(of(payload).matches(stored)).isTrue();
  }
}
