/** Definitions of relations as plain values: read from either site, compared, and kept in manifests. */
@NullMarked
package duet.model.shape;

import org.jspecify.annotations.NullMarked;
