/** Evidence of whether a table's rows have changed, and of whether two tables hold the same rows. */
@NullMarked
package duet.warehouse.change;

import org.jspecify.annotations.NullMarked;
