/**
 * Real servers, relays, clients and browsers for the tests. All listen on free loopback ports, and
 * are stopped by process id.
 */
@NullMarked
package dev.semel.rig;

import org.jspecify.annotations.NullMarked;
