package dev.semel.rest.internal;

import jakarta.ws.rs.core.SecurityContext;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the operators' resource works with.
 *
 * @param mayUse null until the application names who may use it
 */
public record OnCall(
    Supplier<Guard> guard, @Nullable Predicate<SecurityContext> mayUse, boolean readOnly) {}
