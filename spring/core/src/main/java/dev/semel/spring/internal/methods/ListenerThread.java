package dev.semel.spring.internal.methods;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The thread of a message listener, whose calls go through {@link MessageCall}.
 *
 * @param isBatch whether an exception would also fail the other messages of a batch
 */
record ListenerThread(boolean isBatch) {
  private static final Pattern CONTAINER =
      Pattern.compile(
          "(org\\.springframework\\.(kafka|jms|amqp\\.rabbit|pulsar)|io\\.awspring\\.cloud\\.sqs)\\.listener\\..*");

  private static final ThreadLocal<@Nullable ListenerThread> CARRIED = new ThreadLocal<>();

  /** Goes on with the listener's code on this thread, where a Mono has brought it. */
  void carry(Runnable rest) {
    ListenerThread outer = CARRIED.get();
    CARRIED.set(this);
    try {
      rest.run();
    } finally {
      CARRIED.set(outer);
    }
  }

  /** Null unless {@link #carry} has led here. */
  static @Nullable ListenerThread carried() {
    return CARRIED.get();
  }

  /** Null on any other thread. It reads the stack, and so is asked as seldom as can be. */
  static @Nullable ListenerThread current() {
    List<String> frames =
        StackWalker.getInstance()
            .walk(
                all ->
                    all.map(frame -> frame.getClassName() + "." + frame.getMethodName())
                        .filter(CONTAINER.asMatchPredicate())
                        .toList());
    return frames.isEmpty()
        ? carried()
        : new ListenerThread(frames.stream().anyMatch(frame -> frame.contains("Batch")));
  }
}
