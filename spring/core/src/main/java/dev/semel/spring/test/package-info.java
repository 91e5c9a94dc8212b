/** For the tests of an application that uses Semel. */
@NullMarked
package dev.semel.spring.test;

import org.jspecify.annotations.NullMarked;
