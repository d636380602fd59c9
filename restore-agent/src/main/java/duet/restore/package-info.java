/** The restore stage: one transaction on a standby that replaces tables' rows and definitions and writes the ledger. */
@NullMarked
package duet.restore;

import org.jspecify.annotations.NullMarked;
