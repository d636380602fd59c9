/** Append-optimized tables as their own files: the dump, which copies them, and the load, which has the server read them. */
@NullMarked
package duet.formats.files;

import org.jspecify.annotations.NullMarked;
