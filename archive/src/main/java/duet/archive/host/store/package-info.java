/** The places that keep an archive's files, and the encryption that goes around any of them. */
@NullMarked
package duet.archive.host.store;

import org.jspecify.annotations.NullMarked;
