/** Installs Duet in the sites, the state database and the archives. */
@NullMarked
package duet.operations.install;

import org.jspecify.annotations.NullMarked;
