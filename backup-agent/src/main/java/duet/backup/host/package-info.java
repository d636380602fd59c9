/** The backup stage on a host: reads COPY data from pipes and cuts it into compressed, checksummed chunks. */
@NullMarked
package duet.backup.host;

import org.jspecify.annotations.NullMarked;
