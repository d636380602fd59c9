/** The drill, which proves that a failover would work. */
@NullMarked
package duet.operations.drill;

import org.jspecify.annotations.NullMarked;
