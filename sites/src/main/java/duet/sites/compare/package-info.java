/** Compares a standby with the primary through SQL: by fingerprints to reconcile, and row by row to verify. */
@NullMarked
package duet.sites.compare;

import org.jspecify.annotations.NullMarked;
