package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Attempt;
import dev.semel.Outcome;
import dev.semel.ResumableOperation;
import dev.semel.Steps;
import dev.semel.memory.MemoryStore;
import dev.semel.rig.Tier;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * For generated steps, results, exceptions, cuts and deploys, a resumed run has the effects of an
 * uncut one, or waits.
 */
@Tag(Tier.QUICK)
class SameRunTest {
  private static final int RUNS = Integer.getInteger("runs", 1500);

  static class Refused extends RuntimeException {}

  /** It cannot be made again with its code. */
  static class Declined extends RuntimeException {
    int code;
  }

  static class Expired extends RuntimeException {}

  /** Stands for a crash or a timeout. The generated code never catches it. */
  static class Cut extends RuntimeException {}

  record Booking(BigDecimal amount, OffsetDateTime at, Set<String> tags) {}

  enum Answer {
    WORKS,
    DECLINED,
    EXPIRED,
    REFUSED
  }

  enum Deploy {
    NONE,
    RENAME,
    DECLARED_RENAME,
    ADD,
    DECLARED_ADD,
    REMOVE,
    DECLARED_REMOVE
  }

  record Part(String name, boolean once, Answer answer, boolean undone, Booking result) {}

  /** The providers, which honour a key, and the code that calls them. */
  static final class World {
    final List<String> effects = new ArrayList<>();
    final Set<String> keys = new HashSet<>();
    final List<Part> parts;
    final boolean refusedAtEnd;
    final Set<Integer> cuts;
    Deploy deploy = Deploy.NONE;
    int changed;
    int points;

    World(List<Part> parts, boolean refusedAtEnd, Set<Integer> cuts) {
      this.parts = parts;
      this.refusedAtEnd = refusedAtEnd;
      this.cuts = cuts;
    }

    String run(Attempt attempt) {
      Steps steps = attempt.steps().finalOn(Declined.class).finalOn(Expired.class);
      var seen = new StringBuilder();
      for (Part part : parts) {
        String name = deployed(steps, part);
        if (name != null) {
          point();
          seen.append(take(steps, part, name));
        }
      }
      point();
      if (refusedAtEnd) {
        throw new Refused();
      }
      return seen.toString();
    }

    /** The step's name in today's code, or null if that has dropped it. */
    private String deployed(Steps steps, Part part) {
      switch (part.equals(parts.get(changed)) ? deploy : Deploy.NONE) {
        case DECLARED_RENAME -> steps.renamed(part.name(), "renamed");
        case ADD -> steps.idempotent("check", key -> {});
        case DECLARED_ADD -> {
          if (steps.added("check")) {
            steps.idempotent("check", key -> {});
          }
        }
        case DECLARED_REMOVE -> {
          steps.removed(part.name());
          return null;
        }
        case REMOVE -> {
          return null;
        }
        case NONE -> {
          return part.name();
        }
        default -> {}
      }
      return deploy.name().endsWith("RENAME") ? "renamed" : part.name();
    }

    private String take(Steps steps, Part part, String name) {
      Steps.Work<String, Booking, RuntimeException> work =
          key -> {
            point();
            switch (part.answer()) {
              case DECLINED -> {
                var declined = new Declined();
                declined.code = 51;
                throw declined;
              }
              case EXPIRED -> throw new Expired();
              case REFUSED -> throw new Refused();
              case WORKS -> act(part.name(), part.once() ? UUID.randomUUID().toString() : key);
            }
            return part.result();
          };
      try {
        Booking booking =
            part.once()
                ? steps.atMostOnce(name, Booking.class, work)
                : steps.idempotent(name, Booking.class, work);
        if (part.undone()) {
          steps.undo(
              "undo " + part.name(),
              key -> act("undo " + part.name() + " " + booking.amount(), key));
        }
        return booking.at() + " " + booking.amount() + " " + new TreeSet<>(booking.tags());
      } catch (Declined declined) {
        steps.idempotent(
            "invoice " + part.name() + declined.code,
            key -> act("invoice " + declined.code + part.name(), key));
      } catch (Expired expired) {
        steps.idempotent("remind " + part.name(), key -> act("remind " + part.name(), key));
      }
      return "-";
    }

    private void act(String effect, String key) {
      point();
      if (keys.add(key)) {
        effects.add(effect);
      }
      point();
    }

    private void point() {
      if (cuts.contains(points++)) {
        throw new Cut();
      }
    }
  }

  @Test
  void resumedRunHasTheEffectsOfAnUncutOneOrWaits() {
    long seed = Long.getLong("seed", 1);
    var world = new AtomicReference<World>();
    Map<String, Integer> endings = new TreeMap<>();
    try (var nodes = new Nodes(MemoryStore.create())) {
      ResumableOperation<String, String> operation =
          nodes.byCalls((id, attempt) -> world.get().run(attempt)).failingOn(Refused.class);
      for (int i = 0; i < RUNS; i++) {
        var random = new Random(seed * RUNS + i);
        List<Part> parts =
            IntStream.range(0, 1 + random.nextInt(4)).mapToObj(n -> part(n, random)).toList();
        var uncut = new World(parts, random.nextBoolean(), Set.of());
        world.set(uncut);
        String expected = finish(operation, "uncut " + i, () -> {});

        var cut =
            new World(
                parts,
                uncut.refusedAtEnd,
                random
                    .ints(1 + random.nextInt(3), 0, uncut.points + 5)
                    .boxed()
                    .collect(Collectors.toSet()));
        Deploy deploy =
            Deploy.values()[random.nextBoolean() ? 0 : random.nextInt(Deploy.values().length)];
        cut.changed = random.nextInt(parts.size());
        world.set(cut);
        String got = finish(operation, "cut " + i, () -> cut.deploy = deploy);

        String story =
            "run %d: %s, cut at %s, %s of %d, ends as %s"
                .formatted(i, parts, cut.cuts, deploy, cut.changed, got);
        assertThat(cut.effects).as(story).doesNotHaveDuplicates();
        if (got.equals("waits")) {
          assertThat(
                  operation
                      .records()
                      .find(operation.records().reference("cut " + i))
                      .orElseThrow()
                      .cause())
              .as(story)
              .isPresent();
        }
        if (!cut.deploy.name().endsWith("REMOVE")) {
          assertThat(cut.effects)
              .as(story)
              .isEqualTo(
                  got.equals("waits")
                      ? uncut.effects.subList(0, cut.effects.size())
                      : uncut.effects);
          assertThat(got).as(story).isIn(expected, "waits");
        }
        boolean needsNobody =
            parts.stream().noneMatch(part -> part.once() || part.answer() == Answer.DECLINED)
                && Set.of(Deploy.NONE, Deploy.DECLARED_RENAME, Deploy.DECLARED_ADD)
                    .contains(cut.deploy);
        assertThat(needsNobody && got.equals("waits")).as(story).isFalse();
        endings.merge(got.equals("waits") || got.equals("refused") ? got : "done", 1, Integer::sum);
      }
    }
    assertThat(endings)
        .containsOnlyKeys("done", "refused", "waits")
        .allSatisfy((ending, count) -> assertThat(count).isGreaterThan(RUNS / 20));
  }

  private static Part part(int number, Random random) {
    var booking =
        new Booking(
            BigDecimal.valueOf(random.nextInt(10_000) * 10L, random.nextInt(4)),
            OffsetDateTime.of(
                2027,
                2,
                1,
                0,
                30,
                0,
                random.nextInt(1_000_000),
                ZoneOffset.ofHours(random.nextInt(25) - 12)),
            random
                .ints(random.nextInt(4), 0, 99)
                .mapToObj(Integer::toString)
                .collect(Collectors.toSet()));
    Answer answer = random.nextInt(3) > 0 ? Answer.WORKS : Answer.values()[random.nextInt(4)];
    return new Part(
        "step " + number, random.nextInt(4) == 0, answer, random.nextBoolean(), booking);
  }

  private static String finish(
      ResumableOperation<String, String> operation, String key, Runnable afterCut) {
    for (int tries = 0; tries < 8; tries++) {
      try {
        Outcome<String> outcome = operation.run(key, key);
        if (outcome instanceof Outcome.Done<String> done) {
          return done.result();
        }
        if (outcome instanceof Outcome.Unknown) {
          return "waits";
        }
      } catch (Refused refused) {
        return "refused";
      } catch (Cut cut) {
        // The next try goes on.
      }
      afterCut.run();
    }
    throw new AssertionError(key + " neither ends nor waits");
  }
}
