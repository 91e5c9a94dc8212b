/**
 * What every Jakarta REST runtime shares. A request filter that runs after all others hands the
 * request to the {@code Guard}, which reads its body, asks the engine and gives a {@code Passage}.
 * That has either an answer to send, or a {@code GuardedRun}, whose response a {@code Recorder}
 * holds until the store has it. The standard API cannot tell whether a resource method was entered
 * or what bytes it gave, so the packages below add that for Jersey and for Quarkus.
 */
@NullMarked
package dev.semel.rest.internal;

import org.jspecify.annotations.NullMarked;
