package duet.restore;

/** What one attempt at a load works with, beside its session. */
record Load(RowLoad rows, OlderSnapshots readers) {}
