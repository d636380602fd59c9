package duet.warehouse.dump;

import static java.util.stream.Collectors.toSet;

import duet.warehouse.Session;
import duet.warehouse.change.Physical;
import duet.warehouse.dialect.Capability;
import java.util.Set;
import java.util.stream.LongStream;

/** Says which tables can go in COPY's binary format. */
public final class BinaryCopy {
    /**
     * Booleans, numbers, strings, dates, times, intervals, JSON, UUIDs, addresses and bits, and then their arrays. They are sent
     * alike by every version, lose nothing, and hold no OID of a user's object.
     */
    private static final Set<Long> SAFE = LongStream.of(
                    16, 20, 21, 23, 700, 701, 1700, 17, 25, 1042, 1043, 1082, 1083, 1266, 1114, 1184, 1186, 114, 3802,
                    2950, 650, 869, 829, 1560, 1562, 1000, 1016, 1005, 1007, 1021, 1022, 1231, 1001, 1009, 1014, 1015,
                    1182, 1183, 1270, 1115, 1185, 1187, 199, 3807, 2951, 651, 1041, 1040, 1561, 1563)
            .boxed()
            .collect(toSet());

    private BinaryCopy() {}

    /** Binary strings are converted to the session's encoding, whatever COPY is told. */
    public static boolean suits(Session session, Physical table) {
        return session.has(Capability.FAST_BINARY_COPY)
                && session.server().encoding().equals("UTF8")
                && SAFE.containsAll(table.types());
    }
}
