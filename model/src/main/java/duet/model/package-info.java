/** Values with no I/O that every other module shares: names, manifests, chunks and failures. */
@NullMarked
package duet.model;

import org.jspecify.annotations.NullMarked;
