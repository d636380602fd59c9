/** The controller's side of the hosts: starting agents, running jobs on them, and sending chunks between sites. */
@NullMarked
package duet.transport;

import org.jspecify.annotations.NullMarked;
