/** What a dump asks of the primary: its rows, which of them are new, and whether they can be read back. */
@NullMarked
package duet.warehouse.dump;

import org.jspecify.annotations.NullMarked;
