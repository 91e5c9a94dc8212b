package dev.semel;

import java.util.Map;

/**
 * Carries thread-local state, such as the tenant, from an operation's first call to its resumed
 * runs. A run in the background has no request, and would otherwise write to the default tenant.
 */
public interface ResumeContext {
  /** The calling thread's state. It is stored with the claim, and encrypted like a response. */
  Map<String, String> capture();

  /**
   * Gives this thread the state that was captured.
   *
   * @return what puts the thread's own state back when the run ends
   */
  AutoCloseable restore(Map<String, String> captured);
}
