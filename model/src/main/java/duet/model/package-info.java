/** What every other module shares: names, manifests, chunks, failures and a few helpers. */
@NullMarked
package duet.model;

import org.jspecify.annotations.NullMarked;
