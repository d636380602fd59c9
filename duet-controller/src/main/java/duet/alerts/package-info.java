/** Tells people of trouble, by mail and by webhook: grouped, once, and again when it is over. */
@NullMarked
package duet.alerts;

import org.jspecify.annotations.NullMarked;
