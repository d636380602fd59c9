/** The state database: requests, tasks and history. It is a cache; the queue, the ledgers and the manifests hold the truth. */
@NullMarked
package duet.state;

import org.jspecify.annotations.NullMarked;
