/**
 * What an engineer on call works with, on any server: the page, and the HTTP API behind it. A front
 * end hands each request to {@link dev.semel.internal.oncall.OnCallApi}, which routes it to the
 * {@code Calls}. The front end decides who may use them.
 */
@NullMarked
package dev.semel.internal.oncall;

import org.jspecify.annotations.NullMarked;
