/** The archive stage, and reading an archive back. An archive describes itself and needs no state database. */
@NullMarked
package duet.archive;

import org.jspecify.annotations.NullMarked;
