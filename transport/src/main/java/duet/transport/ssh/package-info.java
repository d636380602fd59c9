/** SSH connections through any number of jump hosts, with host keys checked. */
@NullMarked
package duet.transport.ssh;

import org.jspecify.annotations.NullMarked;
