/** Large heap tables: whole, in binary where that is safe, and then as the rows that have changed. */
@NullMarked
package duet.formats.heaps;

import org.jspecify.annotations.NullMarked;
