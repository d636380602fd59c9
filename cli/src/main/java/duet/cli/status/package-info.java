/** The verbs that show how things stand and what has happened. */
@NullMarked
package duet.cli.status;

import org.jspecify.annotations.NullMarked;
