/** What the controller and the commands do with an archive as a whole: restoring from it, and its daily upkeep. */
@NullMarked
package duet.archiving;

import org.jspecify.annotations.NullMarked;
