/**
 * What a store implements. A store keeps opaque bytes under an owner and a lease, and knows nothing
 * of HTTP, policy or waiting.
 */
@NullMarked
package dev.semel.store;

import org.jspecify.annotations.NullMarked;
