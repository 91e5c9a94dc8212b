package dev.semel.it.chaos;

import dev.semel.rig.Relay;
import java.time.Duration;
import java.util.SplittableRandom;

/** What befalls one node's way to the store. */
enum Weather {
  /** Links also break, for longer than a lease at times. */
  BREAKS(Duration.ofMillis(1200)) {
    @Override
    void strike(SplittableRandom dice, Relay relay, SlowStore store, Runnable burst) {
      switch (dice.nextInt(14)) {
        case 0 -> relay.cut();
        case 1 -> relay.silence();
        case 2 -> relay.dropConnections();
        case 3 -> relay.delay(Duration.ofMillis(dice.nextInt(600)));
        case 4, 5 -> relay.loseReplyTo("");
        case 6, 7 -> LOAD.strike(dice, relay, store, burst);
        default -> calm(relay, store);
      }
    }
  },

  /** Slow stores, narrow links and bursts. Every node stays in touch with the store. */
  LOAD(Duration.ofSeconds(3)) {
    @Override
    void strike(SplittableRandom dice, Relay relay, SlowStore store, Runnable burst) {
      switch (dice.nextInt(12)) {
        case 0, 1 -> relay.delay(Duration.ofMillis(dice.nextInt(120)));
        case 2, 3 -> relay.narrow(dice.nextLong(4_000_000, 40_000_000));
        case 4, 5, 6, 7 -> {
          store.pause = Duration.ofMillis(dice.nextInt(2, 20));
          store.isSlow = (operation, id) -> true;
        }
        case 8 -> burst.run();
        default -> relay.mend();
      }
    }
  };

  final Duration lease;

  Weather(Duration lease) {
    this.lease = lease;
  }

  abstract void strike(SplittableRandom dice, Relay relay, SlowStore store, Runnable burst);

  static void calm(Relay relay, SlowStore store) {
    relay.mend();
    store.isSlow = (operation, id) -> false;
  }
}
