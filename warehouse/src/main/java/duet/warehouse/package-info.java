/** JDBC against a site: sessions with pinned settings, dialects and topology. */
@NullMarked
package duet.warehouse;

import org.jspecify.annotations.NullMarked;
