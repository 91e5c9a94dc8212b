package dev.semel.servlet.internal;

import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.http.Ending;
import dev.semel.internal.http.Route;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The body of the first response. It keeps the bytes for the record, and keeps the end of the
 * response from the client until it is {@linkplain #letGo let go}.
 *
 * <p>Ordinary bodies are held whole. Streamed types, and bodies past {@code max-response} or the
 * {@link ResponseBudget}, go out as they are written, all but the write that fills a declared
 * length. The handler sees the response commit and close as it would have, although the container's
 * has not.
 */
final class Recording {
  /** A container's thread may end the response while the handler's is still writing. */
  private final ReentrantLock lock = new ReentrantLock();

  private final Condition recorded = lock.newCondition();
  private final ResponseBuffer buffer = new ResponseBuffer(ResponseBudget.OF_THIS_JVM);
  private final HttpServletResponse response;
  private final Route route;
  private final Wire wire;
  private final Owner owner;

  private long size;
  private @Nullable Thread recorder;
  private long declaredLength = -1;
  private int buffersBeforeCommit = 1;
  private Ending ending = Ending.PLAIN;
  private @Nullable Runnable lengthSetter;
  private volatile boolean ended;
  private boolean endingSent;
  private boolean closeWanted;
  private boolean passing;
  private volatile boolean streamed;
  private volatile boolean overflowed;
  private volatile boolean overBudget;
  private volatile boolean stopped;
  private volatile boolean committed;
  private volatile boolean letGo;

  /** Whoever decides when the response is recorded. */
  interface Owner {
    /** The handler has closed the response, filled its length, or sent an error or a redirect. */
    default void responseEnded() {}

    default boolean isPastMaxRun() {
      return false;
    }

    /** Whether nothing may be sent early. What would have been is then dropped, and fails. */
    default boolean holdsEverything() {
      return false;
    }

    /** The handler is being told that its client has hung up. */
    default void handlerWasStopped() {}
  }

  Recording(HttpServletResponse response, Route route, Owner owner) {
    this.response = response;
    this.route = route;
    this.owner = owner;
    wire = new Wire(response);
  }

  void useStream(ServletOutputStream stream) {
    wire.use(Outlet.of(stream));
  }

  /** A writer may have a buffer of its own on top of the response's. */
  void useWriter(PrintWriter writer, Charset charset) {
    wire.use(Outlet.of(writer, charset));
    buffersBeforeCommit = 2;
  }

  void write(byte[] bytes, int offset, int length) throws IOException {
    append(bytes, offset, length);
    reportFailure();
  }

  void append(byte[] bytes, int offset, int offered) {
    lock.lock();
    try {
      if (!ended) {
        awaitRecorder();
      }
      int length = (int) (declaredLength < 0 ? offered : Math.min(offered, declaredLength - size));
      if (!ended && length > 0) {
        streamed |= size == 0 && isStreamedType();
        size += length;
        committed = committed || size > (long) response.getBufferSize() * buffersBeforeCommit;
        overflowed |= size > route.maxResponse;
        failIfItCannotBeHeld();
        keep(bytes, offset, length, size == declaredLength);
      }
    } finally {
      lock.unlock();
    }
  }

  private void keep(byte[] bytes, int offset, int length, boolean isLast) {
    if (isHeld() && !letGo) {
      overBudget = !buffer.reserve(length, route.maxResponse, declaredLength, need());
    }
    if (!isHeld() || letGo) {
      int now = isLast ? length - 1 : length;
      send();
      buffer.clear();
      wire.write(bytes, offset, now);
      buffer.put(bytes, offset + now, length - now);
    } else {
      buffer.put(bytes, offset, length);
      if (!isLast && (streamed || passing)) {
        send();
      }
    }
    if (isLast) {
      end();
    }
  }

  private boolean isHeld() {
    return !overflowed && !overBudget;
  }

  private ResponseBudget.Need need() {
    if (owner.holdsEverything()) {
      return ResponseBudget.Need.ESSENTIAL;
    }
    return streamed ? ResponseBudget.Need.STREAM : ResponseBudget.Need.ORDINARY;
  }

  void flush() throws IOException {
    locked(
        () -> {
          committed = true;
          streamed |= !letGo && isStreamedType();
          failIfItCannotBeHeld();
          if (letGo
              ? ending.kind() == Ending.Kind.PLAIN
              : isLive() && !ended && !endsWithItsHeaders()) {
            send();
            wire.flush();
          }
        });
    reportFailure();
  }

  void close() {
    locked(
        () -> {
          closeWanted |= ending.kind() == Ending.Kind.PLAIN;
          end();
        });
  }

  void endWith(Ending last) {
    locked(
        () -> {
          awaitRecorder();
          ending = last;
          end();
        });
  }

  /** CallFactory the setter, unless that could end the response before it is recorded. */
  void declareLength(long length, Runnable setter) {
    locked(
        () -> {
          awaitRecorder();
          declaredLength = length;
          if (length >= 0 && size > length && isHeld() && !letGo && buffer.cutTo((int) length)) {
            size = length;
          }
          if (length > 0 && size >= length) {
            lengthSetter = setter;
            end();
          } else {
            setter.run();
          }
        });
  }

  void resetBuffer() {
    locked(
        () -> {
          awaitRecorder();
          size = 0;
          buffer.clear();
          overBudget = false;
          // What could not be held is lost for good.
          overflowed &= owner.holdsEverything();
          streamed &= owner.holdsEverything();
        });
  }

  void reset() {
    locked(
        () -> {
          resetBuffer();
          declaredLength = -1;
          buffersBeforeCommit = 1;
        });
  }

  /** From now on bytes go to the container's buffer, since it may end the response unasked. */
  void passOn() {
    locked(
        () -> {
          passing = true;
          if (!ended) {
            send();
          }
        });
  }

  /**
   * Has the response recorded, if that has not happened, and gives the container all that was held.
   *
   * @param keepCommit whether to commit for real, so that no error page replaces what was flushed
   */
  void letGo(Runnable record, boolean keepCommit) {
    locked(
        () -> {
          if (recordOnce(record)) {
            deliver(keepCommit);
            buffer.clear();
          }
        });
  }

  /** Has the response recorded when the container has already ended it. */
  void letGoUnsent(Runnable record) {
    locked(
        () -> {
          var unused = recordOnce(record);
          wire.fail(new IOException("The response is complete"));
          buffer.clear();
        });
  }

  /**
   * False if it was let go already. The lock is open while the store is waited for: a handler may
   * flush or close meanwhile on the very thread that must read the store's answer.
   */
  private boolean recordOnce(Runnable record) {
    awaitRecorder();
    if (letGo) {
      return false;
    }
    recorder = Thread.currentThread();
    lock.unlock();
    try {
      record.run();
    } finally {
      lock.lock();
      recorder = null;
      recorded.signalAll();
    }
    letGo = true;
    return true;
  }

  private void awaitRecorder() {
    while (recorder != null && !recorder.equals(Thread.currentThread())) {
      recorded.awaitUninterruptibly();
    }
  }

  void clientHungUp(IOException cause) {
    wire.fail(cause);
  }

  boolean hasClientHungUp() {
    return wire.failure() != null;
  }

  /** Until then a hang-up is hidden. From then on it must stop a stream that has no end. */
  boolean isPastSaving() {
    return letGo || overflowed || owner.isPastMaxRun() || owner.holdsEverything();
  }

  boolean isBeingWrittenByThisThread() {
    return lock.isHeldByCurrentThread();
  }

  boolean isCommitted() {
    return committed;
  }

  boolean isLive() {
    return streamed || !isHeld();
  }

  boolean isLetGo() {
    return letGo;
  }

  boolean isEmpty() {
    return size == 0;
  }

  /**
   * Not if it was too large to hold, was stopped, or is shorter than it said. A replay would hide
   * that.
   */
  boolean isWhole() {
    return isHeld() && !stopped && (!hasDeclaredLength() || size == declaredLength);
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

  private void end() {
    committed = true;
    ended = true;
    if (letGo) {
      deliver(false);
    } else if (recorder == null) {
      owner.responseEnded();
    }
  }

  private void deliver(boolean keepCommit) {
    if (lengthSetter != null) {
      lengthSetter.run();
      lengthSetter = null;
    }
    send();
    if (ending.kind() != Ending.Kind.PLAIN) {
      if (!endingSent) {
        endingSent = true;
        wire.end(ending);
      }
    } else if (closeWanted) {
      wire.close();
    } else if (keepCommit && committed) {
      wire.flush();
    }
  }

  private void send() {
    buffer.sendRest(wire);
  }

  private void reportFailure() throws IOException {
    IOException failure = wire.failure();
    // A client that hangs up on the last write changes nothing: there is no more to stop.
    if (failure != null && !ended && isPastSaving()) {
      stopped = true;
      owner.handlerWasStopped();
      throw failure;
    }
  }

  private void failIfItCannotBeHeld() {
    if (isLive() && owner.holdsEverything()) {
      wire.fail(
          new IOException("A transactional route cannot stream, or send more than max-response"));
    }
  }

  private boolean isStreamedType() {
    return route.streamedTypes.contains(HeaderValue.parse(response.getContentType()).value());
  }

  private boolean endsWithItsHeaders() {
    return declaredLength == 0 || hasStatusWithoutBody();
  }

  private boolean hasStatusWithoutBody() {
    int status = response.getStatus();
    return status == 204 || status == 205 || status == 304;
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
