/** Tries what jobs need before one needs it, and writes a first configuration from what the sites say. */
@NullMarked
package duet.operations.check;

import org.jspecify.annotations.NullMarked;
