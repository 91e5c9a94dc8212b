package dev.semel.it.chaos;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.Decision;
import dev.semel.internal.Threads;
import dev.semel.internal.record.Result;
import dev.semel.internal.run.Inquiry;
import dev.semel.rig.Relay;
import dev.semel.rig.Wait;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;

/**
 * Three nodes on one server, each on a way to it that suffers the {@link Weather}, with owners that
 * stall and die. The seed fixes what each request and each fault does, though not how they
 * interleave.
 */
final class Chaos implements AutoCloseable {
  private static final int THREADS = 48;
  private static final int BURST = 400;
  private static final int EFFECT_LENGTH = UUID.randomUUID().toString().length();
  private static final int LARGE_RESULT = 40_000;

  private enum Fate {
    FINISHES,
    DOES_NOTHING,
    STALLS_THEN_FINISHES,
    STALLS_THEN_DOES_NOTHING,
    DIES_BEFORE_ITS_EFFECT,
    DIES_AFTER_ITS_EFFECT
  }

  final History history = new History();
  final Map<Decision, LongAdder> decisions = new ConcurrentSkipListMap<>();

  private final List<Relay> relays = new ArrayList<>();
  private final List<Store> stores = new ArrayList<>();
  private final List<Front> nodes = new ArrayList<>();
  private final List<SlowStore> slowed = new ArrayList<>();
  private final ThreadPoolExecutor bursts = Threads.scheduler("burst", BURST);
  private final AtomicInteger lastBurstKey = new AtomicInteger();
  private final long seed;
  private final Weather weather;

  Chaos(long seed, Weather weather, int serverPort, IntFunction<Store> storeOnPort) {
    this(seed, weather, serverPort, storeOnPort, EngineFront::new);
  }

  Chaos(
      long seed,
      Weather weather,
      int serverPort,
      IntFunction<Store> storeOnPort,
      Front.Maker front) {
    this.seed = seed;
    this.weather = weather;
    for (int i = 0; i < 3; i++) {
      relays.add(new Relay(serverPort));
      stores.add(storeOnPort.apply(relays.get(i).port()));
      slowed.add(new SlowStore(stores.get(i), 2, Duration.ZERO));
      Weather.calm(relays.get(i), slowed.get(i));
      nodes.add(front.make(slowed.get(i), weather.lease));
    }
  }

  List<String> run(int requests) {
    ScheduledExecutorService faults = Executors.newSingleThreadScheduledExecutor();
    var dice = new SplittableRandom(seed);
    var unused = faults.scheduleWithFixedDelay(() -> disturb(dice), 0, 80, MILLISECONDS);
    Wait.forAll(
        requests,
        THREADS,
        number -> {
          var random = new SplittableRandom(seed * 31 + number);
          // Most keys are young, so that copies race. Some are old, so that lapsed records are met.
          int key = Math.max(0, number / 5 - random.nextInt(random.nextInt(4) == 0 ? 400 : 6));
          if (lastBurstKey.get() < 0 && number % 4 == 0) {
            key = random.nextInt(lastBurstKey.get(), 0);
          }
          int roll = random.nextInt(40);
          return request(
              nodes.get(random.nextInt(3)),
              key,
              roll < Fate.values().length ? List.of(Fate.values()).get(roll) : Fate.FINISHES);
        });
    faults.shutdown();
    until(faults::isTerminated);
    until(() -> bursts.getCompletedTaskCount() == -lastBurstKey.get());
    for (int i = 0; i < 3; i++) {
      Weather.calm(relays.get(i), slowed.get(i));
    }
    settle();
    return history.violations();
  }

  private void disturb(SplittableRandom dice) {
    int node = dice.nextInt(3);
    weather.strike(dice, relays.get(node), slowed.get(node), () -> burst(nodes.get(node)));
  }

  /** Sends many new keys at once, unless the last burst is still on. */
  private void burst(Front node) {
    if (bursts.getActiveCount() == 0) {
      for (int i = 0; i < BURST; i++) {
        int key = lastBurstKey.decrementAndGet();
        bursts.execute(() -> request(node, key, Fate.FINISHES));
      }
    }
  }

  /**
   * Retries every key until the history is sound, or has had ample time to become so. An owner that
   * "died" is still at work in the eyes of its own node, so the nodes take turns.
   */
  private void settle() {
    long deadline = System.nanoTime() + SECONDS.toNanos(30);
    List<Integer> keys = List.copyOf(history.keys());
    var rounds = new AtomicInteger();
    until(
        Duration.ofMinutes(15),
        () -> {
          int round = rounds.getAndIncrement();
          Wait.forAll(
              keys.size(),
              8,
              i ->
                  history.of(keys.get(i)).last =
                      request(nodes.get((i + round) % 3), keys.get(i), Fate.FINISHES));
          List<String> left = history.violations();
          return left.isEmpty()
              || left.stream().anyMatch(violation -> !violation.contains("stuck"))
              || (round > nodes.size() && System.nanoTime() - deadline > 0);
        },
        done -> done);
  }

  private Decision request(Front node, int key, Fate fate) {
    History.Story story = history.of(key);
    // An owner that is past max-run is not renewed, which is how a stalled one looks from outside.
    boolean renewed = fate == Fate.FINISHES || fate == Fate.DOES_NOTHING;
    Front.Turn turn =
        node.begin(
            seed + ":" + key, renewed, History.isReconciled(key) ? () -> reconcile(story) : null);
    if (turn.replay() != null) {
      story.successes.add(new String(turn.replay(), 0, EFFECT_LENGTH, UTF_8));
    } else if (turn.owner() != null) {
      story.began = true;
      story.busy.set(true);
      act(turn.owner(), story, fate, () -> request(nodeAfter(node), key, Fate.FINISHES));
    } else if (turn.decision() == Decision.OUTCOME_UNKNOWN) {
      foundLost(story);
    } else if (turn.decision() == Decision.STORE_UNAVAILABLE) {
      // Without a back-off an outage would use up the requests in no time.
      LockSupport.parkNanos(MILLISECONDS.toNanos(weather == Weather.LOAD ? 300 : 30));
    }
    decisions.computeIfAbsent(turn.decision(), unused -> new LongAdder()).increment();
    return turn.decision();
  }

  /** A node that is cut off cannot take its claim back in time, so there only the end counts. */
  private void foundLost(History.Story story) {
    if (!story.began && weather == Weather.LOAD) {
      story.lostBeforeItBegan = true;
    }
  }

  private Inquiry.Answer reconcile(History.Story story) {
    foundLost(story);
    if (!story.effects.isEmpty()) {
      return new Inquiry.Done(result(story.effects.get(0)));
    }
    return story.busy.compareAndSet(false, true) ? Inquiry.Open.NOT_DONE : Inquiry.Open.UNKNOWN;
  }

  private Front nodeAfter(Front node) {
    return nodes.get((nodes.indexOf(node) + 1) % nodes.size());
  }

  /** A stalled owner's client retries on another node, so the owner may wake up to a successor. */
  private void act(Front.Owner run, History.Story story, Fate fate, Runnable retry) {
    boolean hasEffect =
        fate == Fate.FINISHES
            || fate == Fate.STALLS_THEN_FINISHES
            || fate == Fate.DIES_AFTER_ITS_EFFECT;
    String effect = UUID.randomUUID().toString();
    if (hasEffect) {
      story.effects.add(effect);
    } else {
      story.busy.set(false);
    }
    if (fate == Fate.DIES_BEFORE_ITS_EFFECT || fate == Fate.DIES_AFTER_ITS_EFFECT) {
      story.ownerDied = true;
      return;
    }
    if (fate == Fate.STALLS_THEN_FINISHES || fate == Fate.STALLS_THEN_DOES_NOTHING) {
      LockSupport.parkNanos(weather.lease.toNanos() * 3 / 2);
      retry.run();
    }
    if (hasEffect) {
      run.complete(result(effect));
    } else {
      run.release();
    }
  }

  /** One result in sixteen is followed by noise, which a narrow link takes a while to carry. */
  private static Result result(String effect) {
    var bytes = new byte[effect.startsWith("0") ? LARGE_RESULT : EFFECT_LENGTH];
    new SplittableRandom(effect.hashCode()).nextBytes(bytes);
    System.arraycopy(effect.getBytes(UTF_8), 0, bytes, 0, EFFECT_LENGTH);
    return new Result(bytes, () -> new byte[0]);
  }

  @Override
  public void close() {
    bursts.shutdownNow();
    nodes.forEach(Front::close);
    slowed.forEach(Store::close);
    relays.forEach(Relay::close);
    stores.forEach(Store::close);
  }
}
