package dev.semel.spring.internal.jdbc;

import java.util.List;
import java.util.stream.Stream;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.util.ClassUtils;

/**
 * The persistence context of a transaction. It lasts for the whole request, but must save only what
 * the services' own transactions would have. A handler may change an entity between them, as to
 * mask a card number.
 */
interface Entities {

  boolean HAS_HIBERNATE =
      Stream.of("org.hibernate.Session", "org.springframework.orm.jpa.EntityManagerHolder")
          .allMatch(name -> ClassUtils.isPresent(name, Entities.class.getClassLoader()));

  /**
   * Those of the transaction that has these resources.
   *
   * @param openInView whether the persistence context was open before the transaction began
   * @param flush flushes the transaction, and throws what Spring makes of a failure
   */
  static Entities of(List<ResourceHolderSupport> holders, boolean openInView, Runnable flush) {
    Entities hibernates = HAS_HIBERNATE ? HibernateEntities.of(holders, openInView, flush) : null;
    return hibernates != null ? hibernates : flush::run;
  }

  /**
   * What gives the connection back after the transaction, which an open-in-view session would keep.
   */
  static Runnable connectionRelease(List<ResourceHolderSupport> holders) {
    return HAS_HIBERNATE ? HibernateEntities.connectionRelease(holders) : () -> {};
  }

  /** The last flush, which follows the application's callbacks. */
  void flushLast();

  /** Before a read-only or supporting service, or a repository's query outside any service. */
  default void beginReading() {}

  /**
   * After it.
   *
   * @param mayHaveWritten whether what it has persisted or removed is to be saved
   */
  default void endReading(boolean mayHaveWritten) {}

  default void beginWriting() {}

  /**
   * A writing service is about to return.
   *
   * @param hasCallbacks whether code of the application's will run before the commit
   */
  default void save(boolean hasCallbacks) {
    flushLast();
  }

  default void endWriting() {}

  /** A service has failed, and the request goes on. */
  default void discard() {}

  /** A service has committed in a transaction of its own. */
  default void wroteApart() {}

  default void beginTimeout(int seconds) {}

  default void endTimeout() {}

  /** Throws if a change would be lost that may have been meant to be saved. */
  default void beginCommit(boolean hasCallbacks) {}

  /** The transaction has ended. */
  default void end() {}
}
