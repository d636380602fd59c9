/** Decides what runs next and what follows a failure. Pure functions of stored state: no JDBC, no clock. */
@NullMarked
package duet.schedule;

import org.jspecify.annotations.NullMarked;
