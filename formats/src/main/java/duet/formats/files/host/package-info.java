/** The agents' side of files: checking and packing them, and joining and linking them. */
@NullMarked
package duet.formats.files.host;

import org.jspecify.annotations.NullMarked;
