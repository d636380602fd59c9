package duet.archive.host;

import java.time.Instant;
import java.util.List;

/**
 * What an expiry removed, or would.
 *
 * @param versions how many. {@link ArchiveCalls.NameExpired} tells which.
 * @param freedBytes the size of the chunks that were deleted
 * @param waitingBytes the size of the chunks that nothing uses, and that a later expiry deletes once their grace is over
 */
public record Expired(long versions, List<Instant> points, long freedBytes, long waitingBytes) {}
