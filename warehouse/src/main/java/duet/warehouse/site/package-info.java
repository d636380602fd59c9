/** Duet's own schema in a site: its installation, the site's role and epoch, the queue and the ledger. */
@NullMarked
package duet.warehouse.site;

import org.jspecify.annotations.NullMarked;
