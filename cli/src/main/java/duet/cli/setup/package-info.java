/** The verbs that install, check and run Duet. */
@NullMarked
package duet.cli.setup;

import org.jspecify.annotations.NullMarked;
