/** The shared SQL store's dialect for MySQL and MariaDB. Nothing here is API. */
@NullMarked
package dev.semel.mysql.internal;

import org.jspecify.annotations.NullMarked;
