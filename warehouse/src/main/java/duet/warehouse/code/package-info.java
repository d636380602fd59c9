/** Keeps the functions that ordinary roles wrote from running with the rights of Duet's sessions. */
@NullMarked
package duet.warehouse.code;

import org.jspecify.annotations.NullMarked;
