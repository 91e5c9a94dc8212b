package dev.semel.internal.record;

/** Why nobody knows what a run did. The order is part of the stored format. */
public enum Loss {
  SILENCE("its node died, froze, lost the store or ran past max-run"),
  EXCEPTION("the handler threw an exception"),
  SERVER_ERROR("the handler answered with a server error"),
  /** The work may still be going on, so this never leads to another run. */
  CUT_OFF("the request timed out or was cut off while the handler was still at work"),
  ROLLED_BACK("the transaction around the run was rolled back"),
  /** Only in MySQL. */
  COMMITTED_EARLY(
      "the database committed a part of the run by itself, as MySQL does at DDL such as CREATE"
          + " TABLE or TRUNCATE"),
  /** This and the rest are of a message that has been set aside, and so has never run. */
  KEY_REUSED("a message has not run, as its key was used with another payload"),
  NO_RESULT("a message has not run, and the result of its earlier run cannot be had"),
  NO_KEY("a message has not run, as it has no key or no payload, or is too large");

  private final String words;

  Loss(String words) {
    this.words = words;
  }

  public String words() {
    return words;
  }
}
