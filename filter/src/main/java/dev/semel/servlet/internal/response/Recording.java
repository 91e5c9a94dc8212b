package dev.semel.servlet.internal.response;

import dev.semel.internal.http.Ending;
import dev.semel.internal.http.Route;
import dev.semel.internal.http.StoredResponse;
import dev.semel.internal.http.body.ResponseBudget;
import dev.semel.internal.http.body.ResponseBuffer;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The body of the first response. It keeps the bytes for the record, and keeps the end of the
 * response from the client until the key is settled and {@link #send} is called.
 *
 * <p>Three states describe it: its {@link Phase} on the way out, its {@link Progress} as the
 * handler sees it, and the {@link Keeping} of its bytes.
 */
public final class Recording {
  private enum Phase {
    /** The handler is writing. */
    RECORDING,
    /** One thread has taken the response and is settling the key. Nobody may change it. */
    SETTLING,
    /** The key is settled. Whatever is written goes straight to the container. */
    SENT
  }

  /** The handler sees the response commit and end as usual, although the container's has not. */
  private enum Progress {
    OPEN,
    COMMITTED,
    /** It has filled its declared length, or is an error or a redirect. */
    ENDED,
    /** The handler has closed its stream or writer, so the container's must be closed too. */
    CLOSED
  }

  /** It moves down this list, and back up only when the handler resets the buffer. */
  private enum Keeping {
    /** The bytes are kept, and none is sent. */
    HELD,
    /** They are kept, and also go to the container's buffer. */
    COPIED,
    /** They are kept, and reach the client as they are written. */
    STREAMED,
    /** They are sent and not kept, as the {@link ResponseBudget} has no room. */
    OVER_BUDGET,
    /** They are sent and not kept, as they pass {@code max-response}. */
    TOO_LARGE
  }

  /** Hears of what an async handler does, since no return from the filter chain follows that. */
  public interface Listener {
    /** The handler has closed the response, filled its length, or sent an error or a redirect. */
    void responseEnded();

    /** The handler is being told that its client has hung up. */
    void handlerWasStopped();
  }

  /** A container's thread may end the response while the handler's is still writing. */
  private final ReentrantLock lock = new ReentrantLock();

  private final Condition settled = lock.newCondition();
  private final ResponseBuffer buffer = new ResponseBuffer(ResponseBudget.OF_THIS_JVM);
  private final HttpServletResponse response;
  private final Route route;
  private final ClientOutput client;
  private final boolean transactional;
  private final BooleanSupplier pastMaxRun;

  private volatile Phase phase = Phase.RECORDING;
  private volatile Progress progress = Progress.OPEN;
  private volatile Keeping keeping = Keeping.HELD;
  private Keeping keepingAfterReset = Keeping.HELD;
  private volatile @Nullable Listener listener;
  private @Nullable Thread settler;

  private long size;
  private long declaredLength = -1;
  private int buffersBeforeCommit = 1;
  private Ending ending = Ending.PLAIN;
  private @Nullable Ending unsentEnding;
  private @Nullable Runnable lengthSetter;
  private volatile boolean handlerStopped;

  private Recording(
      HttpServletResponse response,
      Route route,
      boolean transactional,
      BooleanSupplier pastMaxRun) {
    this.response = response;
    this.route = route;
    this.transactional = transactional;
    this.pastMaxRun = pastMaxRun;
    client = new ClientOutput(response);
  }

  public static Recording leased(
      HttpServletResponse response, Route route, BooleanSupplier pastMaxRun) {
    return new Recording(response, route, false, pastMaxRun);
  }

  /** It sends nothing before the commit. A write that would have to go out early fails. */
  public static Recording transactional(HttpServletResponse response, Route route) {
    return new Recording(response, route, true, () -> false);
  }

  public void listen(Listener async) {
    listener = async;
  }

  void useStream(ServletOutputStream stream) {
    client.use(BodySink.of(stream));
  }

  /** A writer may have a buffer of its own on top of the response's. */
  void useWriter(PrintWriter writer, Charset charset) {
    client.use(BodySink.of(writer, charset));
    buffersBeforeCommit = 2;
  }

  void write(byte[] bytes, int offset, int length) throws IOException {
    append(bytes, offset, length);
    reportFailure();
  }

  void append(byte[] bytes, int offset, int offered) {
    boolean isLast = false;
    lock.lock();
    try {
      if (!hasEnded()) {
        awaitSettler();
      }
      int length = (int) (declaredLength < 0 ? offered : Math.min(offered, declaredLength - size));
      if (!hasEnded() && length > 0) {
        if (size == 0 && isStreamedType()) {
          downgradeTo(Keeping.STREAMED);
        }
        size += length;
        if (!isCommitted() && size > (long) response.getBufferSize() * buffersBeforeCommit) {
          advance(Progress.COMMITTED);
        }
        if (size > route.maxResponse) {
          downgradeTo(Keeping.TOO_LARGE);
        }
        isLast = size == declaredLength;
        keep(bytes, offset, length, isLast);
      }
    } finally {
      lock.unlock();
    }
    if (isLast) {
      announceEnd();
    }
  }

  /** The write that fills a declared length is held back, or the client would see the end. */
  private void keep(byte[] bytes, int offset, int length, boolean isLast) {
    if (isKept()
        && !isSent()
        && !buffer.reserve(length, route.maxResponse, declaredLength, need())) {
      downgradeTo(Keeping.OVER_BUDGET);
    }
    if (!isKept() || isSent()) {
      int now = isLast ? length - 1 : length;
      buffer.sendRest(client);
      buffer.clear();
      client.write(bytes, offset, now);
      buffer.put(bytes, offset + now, length - now);
    } else {
      buffer.put(bytes, offset, length);
      if (!isLast && keeping != Keeping.HELD) {
        buffer.sendRest(client);
      }
    }
    if (isLast) {
      end(Progress.ENDED);
    }
  }

  private ResponseBudget.Need need() {
    if (transactional) {
      return ResponseBudget.Need.ESSENTIAL;
    }
    return isStreamingToClient() ? ResponseBudget.Need.STREAM : ResponseBudget.Need.ORDINARY;
  }

  void flush() throws IOException {
    locked(
        () -> {
          advance(Progress.COMMITTED);
          if (!isSent() && isStreamedType()) {
            downgradeTo(Keeping.STREAMED);
          }
          if (isSent()
              ? ending.kind() == Ending.Kind.PLAIN
              : isStreamingToClient()
                  && !hasEnded()
                  && declaredLength != 0
                  && !hasStatusWithoutBody()) {
            buffer.sendRest(client);
            client.flush();
          }
        });
    reportFailure();
  }

  void close() {
    locked(() -> end(ending.kind() == Ending.Kind.PLAIN ? Progress.CLOSED : Progress.ENDED));
    announceEnd();
  }

  void endWith(Ending last) {
    change(
        () -> {
          ending = last;
          unsentEnding = last;
          end(Progress.ENDED);
        });
    announceEnd();
  }

  /** Calls the setter, unless that could end the response before it is recorded. */
  void declareLength(long length, Runnable setter) {
    change(
        () -> {
          declaredLength = length;
          if (length >= 0 && size > length && isKept() && !isSent() && buffer.cutTo((int) length)) {
            size = length;
          }
          if (length > 0 && size >= length) {
            lengthSetter = setter;
            end(Progress.ENDED);
          } else {
            setter.run();
          }
        });
    announceEnd();
  }

  void resetBuffer() {
    change(
        () -> {
          size = 0;
          buffer.clear();
          // A transactional run that could not be held has failed for good.
          keeping = transactional ? keeping : keepingAfterReset;
        });
  }

  void reset() {
    change(
        () -> {
          resetBuffer();
          declaredLength = -1;
          buffersBeforeCommit = 1;
        });
  }

  /** Precedes an async dispatch, after which the container may end the response unasked. */
  public void copyToContainer() {
    locked(
        () -> {
          keepingAfterReset = Keeping.COPIED;
          downgradeTo(Keeping.COPIED);
          if (!hasEnded()) {
            buffer.sendRest(client);
          }
        });
  }

  /**
   * Takes the response for this thread, which must then {@link #send}, {@link #discard} or {@link
   * #putBack} it. False if it is released already. No lock is held meanwhile: a handler may flush
   * or close on the very thread that must read the store's answer.
   */
  boolean take() {
    lock.lock();
    try {
      awaitSettler();
      if (!isSent()) {
        phase = Phase.SETTLING;
        settler = Thread.currentThread();
      }
      return !isSent();
    } finally {
      lock.unlock();
    }
  }

  void putBack() {
    locked(() -> enter(Phase.RECORDING));
  }

  /**
   * Gives the container all that was held, unless that has happened.
   *
   * @param keepCommit whether to commit for real, so that no error page replaces what was flushed
   */
  public void send(boolean keepCommit) {
    change(
        () -> {
          if (!isSent()) {
            enter(Phase.SENT);
            deliver(keepCommit);
            buffer.clear();
          }
        });
  }

  /** Drops what was held, and whatever is written later. */
  public void discard() {
    change(
        () -> {
          enter(Phase.SENT);
          client.fail(new IOException("The response is complete"));
          buffer.clear();
        });
  }

  public void clientHungUp(IOException cause) {
    client.fail(cause);
  }

  public boolean hasClientHungUp() {
    return client.failure() != null;
  }

  /**
   * Whether going on can add nothing to the record. Until then a hang-up is hidden from the
   * handler. From then on it is reported, which stops a stream that has no end.
   */
  public boolean shouldReportHangUp() {
    return isSent() || keeping == Keeping.TOO_LARGE || transactional || pastMaxRun.getAsBoolean();
  }

  public boolean isBeingWrittenByThisThread() {
    return lock.isHeldByCurrentThread();
  }

  /** Whether the bytes reach the client as they are written. */
  public boolean isStreamingToClient() {
    return keeping.compareTo(Keeping.STREAMED) >= 0;
  }

  /** False if bytes were not kept, or are missing from its end. A replay would hide that. */
  public boolean isWhole() {
    return isKept() && !handlerStopped && (!hasDeclaredLength() || size == declaredLength);
  }

  boolean isCommitted() {
    return progress != Progress.OPEN;
  }

  boolean isSent() {
    return phase == Phase.SENT;
  }

  boolean isEmpty() {
    return size == 0;
  }

  boolean hasDeclaredLength() {
    return declaredLength >= 0 && ending.kind() == Ending.Kind.PLAIN && !hasStatusWithoutBody();
  }

  byte[] bytes() {
    lock.lock();
    try {
      return buffer.bytes();
    } finally {
      lock.unlock();
    }
  }

  Ending ending() {
    return ending;
  }

  private boolean hasEnded() {
    return progress.compareTo(Progress.ENDED) >= 0;
  }

  private boolean isKept() {
    return keeping.compareTo(Keeping.STREAMED) <= 0;
  }

  private void enter(Phase next) {
    phase = next;
    settler = null;
    settled.signalAll();
  }

  private void advance(Progress next) {
    if (next.compareTo(progress) > 0) {
      progress = next;
    }
  }

  private void downgradeTo(Keeping next) {
    if (next.compareTo(keeping) > 0) {
      keeping = next;
    }
    if (transactional && isStreamingToClient()) {
      client.fail(
          new IOException("A transactional route cannot stream, or send more than max-response"));
    }
  }

  private void end(Progress last) {
    advance(last);
    if (isSent()) {
      deliver(false);
    }
  }

  /** Called without the lock, since the listener may settle the key. */
  private void announceEnd() {
    Listener async = listener;
    if (async != null && hasEnded() && phase == Phase.RECORDING) {
      async.responseEnded();
    }
  }

  private void deliver(boolean keepCommit) {
    if (lengthSetter != null) {
      lengthSetter.run();
      lengthSetter = null;
    }
    buffer.sendRest(client);
    Ending last = unsentEnding;
    if (last != null) {
      unsentEnding = null;
      client.end(last);
    } else if (progress == Progress.CLOSED) {
      client.close();
    } else if (keepCommit && isCommitted() && ending.kind() == Ending.Kind.PLAIN) {
      client.flush();
    }
  }

  private void reportFailure() throws IOException {
    IOException failure = client.failure();
    // A client that hangs up on the last write changes nothing: there is no more to stop.
    if (failure != null && !hasEnded() && shouldReportHangUp()) {
      handlerStopped = true;
      Listener async = listener;
      if (async != null) {
        async.handlerWasStopped();
      }
      throw failure;
    }
  }

  private boolean isStreamedType() {
    return route.streams(response.getContentType());
  }

  private boolean hasStatusWithoutBody() {
    return StoredResponse.forbidsBody(response.getStatus());
  }

  private void awaitSettler() {
    while (settler != null && !settler.equals(Thread.currentThread())) {
      settled.awaitUninterruptibly();
    }
  }

  /** Runs under the lock, once no other thread is settling the key on this response. */
  private void change(Runnable action) {
    lock.lock();
    try {
      awaitSettler();
      action.run();
    } finally {
      lock.unlock();
    }
  }

  private void locked(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }
}
