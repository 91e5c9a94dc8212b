/**
 * The demo server: a few plain servlets behind the filter, on an embedded Tomcat. None of them
 * checks for duplicates itself.
 */
@NullMarked
package dev.semel.demo;

import org.jspecify.annotations.NullMarked;
