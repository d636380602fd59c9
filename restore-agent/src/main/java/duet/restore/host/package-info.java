/** The restore stage on a host: checks chunks and feeds their rows to the server's pipes. */
@NullMarked
package duet.restore.host;

import org.jspecify.annotations.NullMarked;
