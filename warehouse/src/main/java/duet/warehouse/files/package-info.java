/** The SQL for append-optimized tables that travel as files: which may, where they are, and how a server reads them. */
@NullMarked
package duet.warehouse.files;

import org.jspecify.annotations.NullMarked;
