package duet.restore;

import duet.model.Manifest;
import duet.model.TableDump;

/** A table as one of the versions has it. */
record Arrival(Manifest version, TableDump table) {}
