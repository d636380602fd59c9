package duet.model;

/** A table that is gone as of a version. The requester must own it wherever it still exists. */
public record Drop(TableName table, String requestedBy) {}
