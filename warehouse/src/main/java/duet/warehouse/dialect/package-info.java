/** All that differs between engines and their versions. Callers ask for a phrase of SQL or for a capability, by name. */
@NullMarked
package duet.warehouse.dialect;

import org.jspecify.annotations.NullMarked;
