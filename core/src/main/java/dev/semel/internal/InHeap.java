package dev.semel.internal;

/**
 * Marks a store that has no link to save bytes on. Compressing a small result for it costs more
 * than it saves.
 */
public interface InHeap {}
