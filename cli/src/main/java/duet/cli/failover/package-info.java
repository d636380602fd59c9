/** The verbs that change roles, or rehearse that. */
@NullMarked
package duet.cli.failover;

import org.jspecify.annotations.NullMarked;
