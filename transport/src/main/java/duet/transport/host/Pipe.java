package duet.transport.host;

import duet.model.JobId;
import duet.model.Shell;

/**
 * A named pipe at which an agent meets a COPY program or an incoming transfer, or a small table's plain file in its place.
 *
 * @param number tells a job's streams apart
 */
public record Pipe(JobId job, int number, int segment) {
    /** The path of a stream's pipes for a shell, with a segment that the server or the shell may fill in. */
    public static String path(SpoolSettings spool, JobId job, int number, String segment) {
        return Shell.quote(spool.pipes() + "/" + prefix(job, number)) + segment;
    }

    /** Fails if the pipe is gone, where a bare redirection would write a plain file, and if cat is killed. */
    public static String writer(String path) {
        return "test -p " + path + " && cat > " + path + " || exit 1";
    }

    public static String reader(String path) {
        return "test -p " + path + " && cat " + path + " || exit 1";
    }

    public String file(SpoolSettings spool) {
        return spool.pipes() + "/" + fileName();
    }

    String fileName() {
        return prefix(job, number) + segment;
    }

    private static String prefix(JobId job, int number) {
        return job + "_" + number + "_";
    }
}
