package duet.restore;

import duet.warehouse.load.OlderSnapshots;

/**
 * What one attempt at a load works with, beside its session.
 *
 * @param nullsInDomains whether an earlier attempt has met a NULL in a NOT NULL domain, as an outer join can leave one
 */
record Load(RowLoad rows, OlderSnapshots readers, boolean nullsInDomains) {}
