/** Restores from an archive, and files the rows that are about to be overwritten. */
@NullMarked
package duet.operations.restore;

import org.jspecify.annotations.NullMarked;
