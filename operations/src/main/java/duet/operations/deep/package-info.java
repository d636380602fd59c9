/** `duet check --deep`: plays the table scenarios in a scratch database on the real sites. */
@NullMarked
package duet.operations.deep;

import org.jspecify.annotations.NullMarked;
