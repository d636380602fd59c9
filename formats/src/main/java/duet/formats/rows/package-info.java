/** Rows as COPY text, which suits every table. */
@NullMarked
package duet.formats.rows;

import org.jspecify.annotations.NullMarked;
