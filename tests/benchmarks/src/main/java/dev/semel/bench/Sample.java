package dev.semel.bench;

/**
 * One round of one cell.
 *
 * @param cpuMicros for a request, in the application and the stores together
 * @param storeMicros the stores' part of that
 * @param recordBytes in the store, or 0 where that is not measured
 */
record Sample(
    double perSecond,
    double cpuMicros,
    double storeMicros,
    double p50Millis,
    double p99Millis,
    double recordBytes) {}
