/** The duet command, and what its verbs share. Results go to stdout, everything else to stderr. */
@NullMarked
package duet.cli;

import org.jspecify.annotations.NullMarked;
