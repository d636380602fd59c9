/** Archives as agents and commands both see them: the kinds of store, the layout of keys, and filing versions. */
@NullMarked
package duet.archive.host;

import org.jspecify.annotations.NullMarked;
