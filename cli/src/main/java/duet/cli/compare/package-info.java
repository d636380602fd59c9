/** The verbs that compare the standbys with the primary, and bring them level. */
@NullMarked
package duet.cli.compare;

import org.jspecify.annotations.NullMarked;
