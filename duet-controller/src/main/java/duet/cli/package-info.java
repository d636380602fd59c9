/** The command line: one class for each command. Results go to stdout, everything else to stderr. */
@NullMarked
package duet.cli;

import org.jspecify.annotations.NullMarked;
