/** The configured sites as one process reaches them: their sessions, their agents, and which of them is the primary. */
@NullMarked
package duet.sites;

import org.jspecify.annotations.NullMarked;
