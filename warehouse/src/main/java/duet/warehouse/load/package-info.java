/** What a load does on a standby besides copying rows: making room, minding readers, and tending afterwards. */
@NullMarked
package duet.warehouse.load;

import org.jspecify.annotations.NullMarked;
