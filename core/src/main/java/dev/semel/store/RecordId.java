package dev.semel.store;

/**
 * Names a record. Neither part holds a client's text.
 *
 * @param namespace the {@code namespace} setting: letters, digits and {@code . _ : -}
 * @param reference a SHA-256 digest as 43 characters of URL-safe base64
 */
public record RecordId(String namespace, String reference) {}
