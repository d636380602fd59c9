/** The agents' side of COPY text: cutting a stream into chunks, and feeding chunks to a server. */
@NullMarked
package duet.formats.rows.host;

import org.jspecify.annotations.NullMarked;
