/** The YAML configuration: its values, and reading it with errors that name the file, the key and what was expected. */
@NullMarked
package duet.config;

import org.jspecify.annotations.NullMarked;
