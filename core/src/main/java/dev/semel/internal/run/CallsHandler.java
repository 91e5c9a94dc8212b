package dev.semel.internal.run;

/**
 * Marks a class that calls a transactional run's handler and then commits. Whatever is below it on
 * the stack lasts longer than the transaction.
 */
public interface CallsHandler {}
