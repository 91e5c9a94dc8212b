package dev.semel.internal.content;

/**
 * The value of a JSON text.
 *
 * @param digest equal for equal values, and only for those
 * @param text the one spelling that the digest was taken of, or nothing if that is long
 */
public record JsonValue(byte[] digest, byte[] text) {}
