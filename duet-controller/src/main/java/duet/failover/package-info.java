/** Changes of role: failover, switchover and rejoin, and the drill that rehearses them. */
@NullMarked
package duet.failover;

import org.jspecify.annotations.NullMarked;
