/** The backup stage: one transaction on the primary that dumps tables under one snapshot and seals their manifests. */
@NullMarked
package duet.backup;

import org.jspecify.annotations.NullMarked;
