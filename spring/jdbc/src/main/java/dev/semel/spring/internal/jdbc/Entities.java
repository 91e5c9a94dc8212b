package dev.semel.spring.internal.jdbc;

import java.util.List;
import java.util.stream.Stream;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.util.ClassUtils;

/**
 * The persistence context of a transaction. It lasts for the whole request, and is flushed at the
 * end, so it must let go of what was only read: a handler may change that freely, as to mask a card
 * number, and nothing would have been saved.
 */
interface Entities {
  Entities NONE = new Entities() {};
  boolean HAS_HIBERNATE =
      Stream.of("org.hibernate.Session", "org.springframework.orm.jpa.EntityManagerHolder")
          .allMatch(name -> ClassUtils.isPresent(name, Entities.class.getClassLoader()));

  /**
   * Those of the transaction that has these resources.
   *
   * @param openInView whether the persistence context was open before the transaction began
   */
  static Entities of(List<ResourceHolderSupport> holders, boolean openInView) {
    return HAS_HIBERNATE ? HibernateEntities.of(holders, openInView) : NONE;
  }

  /**
   * What gives the connection back after the transaction, which an open-in-view session would keep.
   */
  static Runnable connectionRelease(List<ResourceHolderSupport> holders) {
    return HAS_HIBERNATE ? HibernateEntities.connectionRelease(holders) : () -> {};
  }

  /** Before a read-only service. */
  default void beginReading(TransactionStatus status) {}

  default void endReading() {}

  /** Before a repository's query outside any service. What it returns is to be run after it. */
  default Runnable beginQuery() {
    return () -> {};
  }

  /** Before a writing service, or the commit. */
  default void beginWriting() {}

  default void endWriting() {}

  /** What has been read so far may have been changed by a service, so it is to be saved. */
  default void keepAll() {}

  default void beginTimeout(int seconds) {}

  default void endTimeout() {}

  /** Before the commit. */
  default void dropWhatWasOnlyRead() {}
}
