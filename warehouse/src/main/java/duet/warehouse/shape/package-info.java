/** Reads shapes from a site's catalog, and gives a standby's relations the shapes of the primary's. */
@NullMarked
package duet.warehouse.shape;

import org.jspecify.annotations.NullMarked;
