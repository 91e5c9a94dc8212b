package dev.semel.spring.internal;

/** The named locks of this node, for code that must load without the concurrency module. */
public interface HeldLocks {
  /** How many are held, or are being waited for. */
  int count();
}
