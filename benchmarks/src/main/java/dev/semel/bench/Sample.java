package dev.semel.bench;

/**
 * One round of one cell.
 *
 * @param cpuMicros for a request, in the application and the stores together
 * @param recordBytes in the store, or 0 where that is not measured
 */
record Sample(
    double perSecond, double cpuMicros, double p50Millis, double p99Millis, double recordBytes) {}
