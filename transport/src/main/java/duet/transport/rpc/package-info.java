/** The protocol between the controller and an agent: framed calls in both directions, and heartbeats. */
@NullMarked
package duet.transport.rpc;

import org.jspecify.annotations.NullMarked;
