package dev.semel.spring.internal.methods;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The thread of a message listener, whose calls go through {@link MessageCalls}.
 *
 * @param isBatch whether an exception would also fail the other messages of a batch
 */
record ListenerThread(boolean isBatch) {
  private static final Pattern CONTAINER =
      Pattern.compile(
          "(org\\.springframework\\.(kafka|jms|amqp\\.rabbit|pulsar)|io\\.awspring\\.cloud\\.sqs)\\.listener\\..*");

  /**
   * Null on any other thread. It reads the stack, and so is asked only when a call has no result.
   */
  static @Nullable ListenerThread current() {
    List<String> frames =
        StackWalker.getInstance()
            .walk(
                all ->
                    all.map(frame -> frame.getClassName() + "." + frame.getMethodName())
                        .filter(CONTAINER.asMatchPredicate())
                        .toList());
    return frames.isEmpty()
        ? null
        : new ListenerThread(frames.stream().anyMatch(frame -> frame.contains("Batch")));
  }
}
