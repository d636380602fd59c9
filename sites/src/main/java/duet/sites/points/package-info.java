/** Records restore points: the whole database as of one snapshot, in one archive. */
@NullMarked
package duet.sites.points;

import org.jspecify.annotations.NullMarked;
