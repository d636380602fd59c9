/** Changes of role: failover, switchover and rejoin. */
@NullMarked
package duet.operations.failover;

import org.jspecify.annotations.NullMarked;
