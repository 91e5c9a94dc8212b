package dev.semel.bench;

/** Running servers that can be measured. */
interface Bed extends AutoCloseable {
  Sample measure(Cell cell, int seconds);

  /** What the servers have printed. */
  String logs();

  @Override
  void close();
}
