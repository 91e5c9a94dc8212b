package dev.semel.internal.http.body;

import dev.semel.internal.delivery.RareLog;
import java.util.Map;
import java.util.WeakHashMap;
import org.slf4j.LoggerFactory;

/** The heap that large responses may take together while they are held for their records. */
public final class ResponseBudget {
  /** Recording copies a response twice, and a collector may round each array up to double. */
  public static final ResponseBudget OF_THIS_JVM =
      new ResponseBudget(Runtime.getRuntime().maxMemory() / 16);

  private final RareLog refusals = new RareLog(LoggerFactory.getLogger(ResponseBudget.class));

  /** Weak, so that the share of an async request that never ends goes when the request does. */
  private final Map<Object, Long> shares = new WeakHashMap<>();

  private final long limit;

  /** How much of the budget a response may fill. */
  public enum Need {
    /** It may last for hours, and must not keep the others out for so long. */
    STREAM,
    ORDINARY,
    /** It cannot be sent unless it is held, so it counts but is never refused. */
    ESSENTIAL
  }

  ResponseBudget(long limit) {
    this.limit = limit;
  }

  /** Sets a holder's share, if there is room. For a holder that is alone there always is. */
  synchronized boolean resize(Object holder, long bytes, Need need) {
    long others = -shares.getOrDefault(holder, 0L);
    for (long share : shares.values()) {
      others += share;
    }
    if (need == Need.ESSENTIAL
        || others == 0
        || others + bytes <= (need == Need.STREAM ? limit / 2 : limit)) {
      shares.put(holder, bytes);
      return true;
    }
    // At once, or those who ask next would be refused for bytes that are about to go.
    shares.remove(holder);
    refusals.warn(
        () ->
            "A response is sent but not stored, because too many large responses are being"
                + " recorded at once. Its retries get 410. They share "
                + limit
                + " bytes, a sixteenth of the heap, so a larger heap holds more.");
    return false;
  }

  synchronized void release(Object holder) {
    shares.remove(holder);
  }
}
