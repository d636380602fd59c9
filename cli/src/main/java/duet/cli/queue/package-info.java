/** The verbs that add requests, and that steer those on their way. */
@NullMarked
package duet.cli.queue;

import org.jspecify.annotations.NullMarked;
