/** Turns the stored status into metrics and sends them to Graphite. */
@NullMarked
package duet.metrics;

import org.jspecify.annotations.NullMarked;
