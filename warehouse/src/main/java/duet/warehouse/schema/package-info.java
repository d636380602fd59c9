/** Makes a standby equal to its primary in everything that is not a table: roles, types, functions, views and the like. */
@NullMarked
package duet.warehouse.schema;

import org.jspecify.annotations.NullMarked;
