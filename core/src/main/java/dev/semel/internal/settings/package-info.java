/**
 * Every setting's name, parser, default and description. Builders, init parameters and flags all
 * end here.
 */
@NullMarked
package dev.semel.internal.settings;

import org.jspecify.annotations.NullMarked;
