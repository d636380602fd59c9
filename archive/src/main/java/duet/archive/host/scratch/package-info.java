/** Collections that may outgrow the heap, and then move to temporary files. */
@NullMarked
package duet.archive.host.scratch;

import org.jspecify.annotations.NullMarked;
