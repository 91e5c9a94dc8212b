package dev.semel.rest.internal;

import org.jspecify.annotations.Nullable;

/**
 * What the standard API does not tell of a request.
 *
 * @param uri the path as the client sent it
 * @param basePath the part of the path that comes before the resources' own
 */
public record Wire(
    String uri,
    @Nullable String query,
    String basePath,
    String host,
    String remoteAddress,
    @Nullable String sessionId) {}
