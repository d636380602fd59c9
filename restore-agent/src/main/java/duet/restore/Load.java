package duet.restore;

import duet.formats.Loader;
import duet.formats.Supply;
import duet.formats.Workplace;
import duet.model.Format;
import duet.warehouse.load.OlderSnapshots;
import java.util.function.Function;

/**
 * What one attempt at a load works with.
 *
 * @param nullsInDomains whether an earlier attempt has met a NULL in a NOT NULL domain, as an outer join can leave one
 */
record Load(
        Workplace place,
        Supply supply,
        Function<Format, Loader> loaders,
        OlderSnapshots readers,
        boolean nullsInDomains) {}
