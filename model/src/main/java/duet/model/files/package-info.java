/** What a version says of an append-optimized table that travels as its files. */
@NullMarked
package duet.model.files;

import org.jspecify.annotations.NullMarked;
