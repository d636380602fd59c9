/** What every agent has: its spool, its named pipes, and the two ends of a transfer. */
@NullMarked
package duet.transport.host;

import org.jspecify.annotations.NullMarked;
