package dev.semel.servlet;

import dev.semel.internal.engine.Inquiry;

/** What a {@link Reconciler} found out about a lost run. */
public final class Finding {
  private final Inquiry.Answer answer;

  private Finding(Inquiry.Answer answer) {
    this.answer = answer;
  }

  /** It did its work. The reply is stored and sent, as if the run had given it. */
  public static Finding done(Reply reply) {
    return new Finding(new Inquiry.Done(ResponseCodec.result(reply.stored(), true)));
  }

  /**
   * It did nothing and never will, so the handler runs now. After an async timeout this counts as
   * {@link #unknown}, since that work may still be going on.
   */
  public static Finding notDone() {
    return new Finding(Inquiry.Open.NOT_DONE);
  }

  /** It cannot be told yet. The next retry asks again. */
  public static Finding unknown() {
    return new Finding(Inquiry.Open.UNKNOWN);
  }

  Inquiry.Answer answer() {
    return answer;
  }
}
