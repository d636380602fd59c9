/** The verbs under `duet archive`. */
@NullMarked
package duet.cli.archive;

import org.jspecify.annotations.NullMarked;
