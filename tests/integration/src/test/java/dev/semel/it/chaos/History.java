package dev.semel.it.chaos;

import dev.semel.Decision;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;

/** What happened to each key, and the promises that it must keep. */
final class History {
  static final class Story {
    /** The result of each run that had its side effect. */
    final List<String> effects = new CopyOnWriteArrayList<>();

    final Set<String> successes = ConcurrentHashMap.newKeySet();

    /** Whether an owner may yet have its side effect, which is what a reconciler must know. */
    final AtomicBoolean busy = new AtomicBoolean();

    /** Whether any request was given the right to run. */
    volatile boolean began;

    volatile boolean lostBeforeItBegan;
    volatile boolean ownerDied;
    volatile Decision last;
  }

  private final Map<Integer, Story> stories = new ConcurrentSkipListMap<>();

  Story of(int key) {
    return stories.computeIfAbsent(key, unused -> new Story());
  }

  Set<Integer> keys() {
    return stories.keySet();
  }

  /** Only these have a reconciler, so that the others show what it would paper over. */
  static boolean isReconciled(int key) {
    return key % 2 == 0;
  }

  List<String> violations() {
    List<String> found = new ArrayList<>();
    stories.forEach(
        (key, story) -> {
          if (story.effects.size() > 1) {
            found.add("key " + key + " ran " + story.effects.size() + " times");
          }
          if (!story.effects.containsAll(story.successes)) {
            found.add("key " + key + " had a success that no run gave: " + story.successes);
          }
          if (story.lostBeforeItBegan) {
            found.add("key " + key + " never ran, but read as unknown though its node lived");
          }
          boolean mayStayUnknown = story.ownerDied && !isReconciled(key);
          if (story.last != Decision.REPLAY
              && !(story.last == Decision.OUTCOME_UNKNOWN && mayStayUnknown)) {
            found.add("key " + key + " is stuck at " + story.last);
          }
        });
    return found;
  }
}
