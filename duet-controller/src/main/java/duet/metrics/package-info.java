/** Turns the stored status into metrics for Graphite and Prometheus. */
@NullMarked
package duet.metrics;

import org.jspecify.annotations.NullMarked;
