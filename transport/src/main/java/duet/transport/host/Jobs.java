package duet.transport.host;

import static java.util.stream.Collectors.toSet;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.io.MoreFiles;
import duet.model.JobId;
import duet.model.Problem;
import duet.model.Programs;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What each job holds on this host, so that ending a job frees every thread and server process that waits on it. */
public final class Jobs {
    private static final Logger LOG = LoggerFactory.getLogger(Jobs.class);
    private static final String CLAIM = "_claimed_by_";
    private static final Pattern FILE = Pattern.compile("([0-9a-f]{16})(?:" + CLAIM + "(\\d{1,10})|_.*)");
    private static final int PIPES_PER_COMMAND = 1000;

    private final Path pipes;
    private final ListMultimap<JobId, Closeable> held = Multimaps.synchronizedListMultimap(ArrayListMultimap.create());
    private final Set<JobId> ended = Collections.newSetFromMap(CacheBuilder.newBuilder()
            .maximumSize(20_000)
            .<JobId, Boolean>build()
            .asMap());
    private final Map<JobId, Set<ProcessHandle>> backends = new ConcurrentHashMap<>();

    /** Makes pipes. */
    public record MakePipes(List<Pipe> pipes) implements Call.Order {}

    /** Names the server process that holds a job's locks, to be ended if the controller falls silent. */
    public record GuardBackend(JobId job, long pid) implements Call.Order {}

    /** Ends a job, finished or not. */
    public record EndJob(JobId job) implements Call.Order {}

    public Jobs(SpoolSettings spool) throws IOException {
        pipes = Spool.privateFolder(Path.of(spool.pipes()));
    }

    public void serve(Handlers handlers) {
        handlers.obey(MakePipes.class, order -> make(order.pipes()));
        handlers.obey(GuardBackend.class, this::guard);
        handlers.obey(EndJob.class, order -> end(order.job()));
    }

    /**
     * Waits for the other end and opens the pipe. Close it only after success: while it stays open the server keeps
     * waiting, so the controller hears of the agent's failure, which is the cause, first.
     */
    public FileChannel open(Pipe pipe, StandardOpenOption direction) throws IOException {
        FileChannel channel = FileChannel.open(pipes.resolve(pipe.fileName()), direction, LinkOption.NOFOLLOW_LINKS);
        hold(pipe.job(), channel);
        return channel;
    }

    /** Has something closed when its job ends. A call can arrive after that, and is then refused. */
    public void hold(JobId job, Closeable resource) {
        synchronized (held) {
            if (!ended.contains(job)) {
                held.put(job, resource);
                return;
            }
        }
        release(job, resource);
        throw Problem.UNAVAILABLE.error("the job has ended");
    }

    /** For work that holds nothing which could be closed. */
    public void requireAlive(JobId job) {
        if (ended.contains(job)) {
            throw Problem.UNAVAILABLE.error("the job has ended");
        }
    }

    /** Sets room aside for a job's plain files, and says whether there was enough. */
    public boolean reserve(JobId job, Spool spool, long bytes) throws IOException {
        Optional<Closeable> room = spool.reserve(bytes, bytes);
        room.ifPresent(reservation -> hold(job, reservation));
        return room.isPresent();
    }

    /** Lets go of the databases' locks and of everything else, because the controller is gone. */
    public void abandonAll() {
        backends.values().stream().flatMap(Set::stream).forEach(ProcessHandle::destroy);
        List<JobId> jobs;
        synchronized (held) {
            jobs = List.copyOf(held.keySet());
        }
        jobs.forEach(this::end);
    }

    /** Writes a plain file in a pipe's place, which must have been claimed. */
    public OutputStream create(Pipe pipe) throws IOException {
        return Files.newOutputStream(pipes.resolve(pipe.fileName()), StandardOpenOption.CREATE_NEW);
    }

    /** Has whatever appears under these names removed when their job ends. */
    public void claim(List<Pipe> wanted) throws IOException {
        for (JobId job : wanted.stream().map(Pipe::job).collect(toSet())) {
            Path claim = pipes.resolve(job + CLAIM + ProcessHandle.current().pid());
            Files.write(claim, new byte[0]);
            hold(job, () -> Files.deleteIfExists(claim));
        }
        wanted.forEach(pipe -> hold(pipe.job(), () -> remove(pipes.resolve(pipe.fileName()))));
    }

    void make(List<Pipe> wanted) throws IOException {
        claim(wanted);
        for (List<Pipe> some : Lists.partition(wanted, PIPES_PER_COMMAND)) {
            List<String> arguments = new ArrayList<>(List.of("-m", "600"));
            some.forEach(pipe -> arguments.add(pipes.resolve(pipe.fileName()).toString()));
            Programs.outputOf("mkfifo", arguments, Map.of());
        }
        // The job may have ended before the pipes were there to remove.
        wanted.stream().map(Pipe::job).distinct().forEach(job -> hold(job, () -> removePipesOf(job)));
    }

    /** The jobs whose pipes no living agent claims. A command's agent shares this folder with the controller's. */
    List<JobId> orphans() throws IOException {
        Map<String, Boolean> claimed = new HashMap<>();
        for (Path file : MoreFiles.listFiles(pipes)) {
            Matcher name = FILE.matcher(file.getFileName().toString());
            if (name.matches()) {
                boolean alive = name.group(2) != null
                        && ProcessHandle.of(Long.parseLong(name.group(2))).isPresent();
                claimed.merge(name.group(1), alive, Boolean::logicalOr);
            }
        }
        return Maps.filterValues(claimed, alive -> !alive).keySet().stream()
                .map(JobId::new)
                .toList();
    }

    void removePipesOf(JobId job) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(pipes, job + "_*")) {
            for (Path file : files) {
                remove(file);
            }
        }
    }

    private void guard(GuardBackend order) {
        // The handle remembers the start time, so a reused id is never signalled.
        ProcessHandle.of(order.pid())
                .filter(process -> process.info().command().orElse("").matches(".*/post(gres|master)( \\(deleted\\))?"))
                .ifPresent(process -> backends.computeIfAbsent(order.job(), job -> ConcurrentHashMap.newKeySet())
                        .add(process));
        hold(order.job(), () -> backends.remove(order.job()));
    }

    void end(JobId job) {
        List<Closeable> resources;
        synchronized (held) {
            ended.add(job);
            resources = held.removeAll(job);
        }
        resources.forEach(resource -> release(job, resource));
    }

    private static void release(JobId job, Closeable resource) {
        try {
            resource.close();
        } catch (IOException e) {
            LOG.debug("could not release a resource of job {}", job, e);
        }
    }

    /** Opening both ends never blocks, and wakes whoever waits to open one. */
    private static void remove(Path pipe) throws IOException {
        FileChannel bothEnds;
        try {
            bothEnds = FileChannel.open(
                    pipe, StandardOpenOption.READ, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
        } catch (NoSuchFileException e) {
            return;
        }
        try (bothEnds) {
            Files.deleteIfExists(pipe);
        }
    }
}
