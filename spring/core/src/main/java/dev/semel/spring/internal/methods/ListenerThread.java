package dev.semel.spring.internal.methods;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The thread of a message listener. Brokers' default error handlers try a message a few times with
 * no pause, and then drop it. So there, a call whose message must come again waits and asks again,
 * and throws nothing.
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
                    all.map(StackWalker.StackFrame::getClassName)
                        .filter(CONTAINER.asMatchPredicate())
                        .toList());
    return frames.isEmpty()
        ? null
        : new ListenerThread(frames.stream().anyMatch(type -> type.contains("Batch")));
  }
}
