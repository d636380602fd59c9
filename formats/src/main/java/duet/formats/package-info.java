/** What the backup and restore stages ask of a way in which rows travel. Each way has a package below this one. */
@NullMarked
package duet.formats;

import org.jspecify.annotations.NullMarked;
