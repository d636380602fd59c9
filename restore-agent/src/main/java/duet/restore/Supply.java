package duet.restore;

/** Where a load's chunks come from. */
sealed interface Supply {
    /** The standby's spool, which has only the chunks that a version wrote itself. */
    record Spooled() implements Supply {}

    /** An archive, which has all of a version's chunks. */
    record Archived(String archive) implements Supply {}

    /** The spool, while they are still arriving there. */
    record Arriving(Inflow inflow) implements Supply {}
}
