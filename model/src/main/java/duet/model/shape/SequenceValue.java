package duet.model.shape;

import duet.model.TableName;

/** Where a sequence stands, in the terms of setval. */
public record SequenceValue(TableName sequence, long lastValue, boolean called) {}
