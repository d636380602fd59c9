/** Finds the rows of a heap that are new or have vanished since an earlier dump, and removes the latter from a copy. */
@NullMarked
package duet.warehouse.heaps;

import org.jspecify.annotations.NullMarked;
