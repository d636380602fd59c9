package duet.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Every process that stems from one server. Parentage alone would miss orphans, so a process also belongs if its
 * standard error is the server's log or its environment carries the server's mark. Neither test would do alone:
 * databases and sshd overwrite their environment, and commands run over SSH get a standard error of their own.
 */
final class ProcessFamily {
    static final String MARK = "DUET_SANDBOX_SERVER";

    private final Path folder;

    ProcessFamily(Path folder) {
        this.folder = folder;
    }

    Path log() {
        return folder.resolve("server.log");
    }

    void recordHead(ProcessHandle head) {
        Folders.delete(pidFile());
        Folders.append(pidFile(), head.pid() + " " + startOf(head.pid()).orElse("ended"));
    }

    /** The process that was started, unless it has ended. Its start time tells it from a later one with its id. */
    Optional<ProcessHandle> head() {
        return readIfThere(pidFile())
                .map(text -> text.split(" "))
                .filter(words -> words.length == 2)
                .filter(words -> startOf(Long.parseLong(words[0])).equals(Optional.of(words[1])))
                .flatMap(words -> ProcessHandle.of(Long.parseLong(words[0])));
    }

    List<ProcessHandle> members() {
        return Stream.concat(head().stream(), ProcessHandle.allProcesses().filter(this::isMarked))
                .flatMap(process -> Stream.concat(Stream.of(process), process.descendants()))
                .distinct()
                .filter(process -> startOf(process.pid()).isPresent())
                .toList();
    }

    static void signal(String signal, List<ProcessHandle> processes) {
        if (!processes.isEmpty()) {
            String ids = processes.stream().map(process -> " " + process.pid()).collect(joining());
            Tools.status(List.of("sh", "-c", "kill -s " + signal + ids));
        }
    }

    private boolean isMarked(ProcessHandle process) {
        Path proc = Path.of("/proc", Long.toString(process.pid()));
        try {
            return Files.readSymbolicLink(proc.resolve("fd/2")).equals(log())
                    || readIfThere(proc.resolve("environ")).orElse("").contains(MARK + "=" + folder + "\0");
        } catch (IOException e) {
            return false;
        }
    }

    private Path pidFile() {
        return folder.resolve("server.pid");
    }

    /** In ticks since boot. Empty for a process that has ended, even if nobody has collected it yet. */
    private static Optional<String> startOf(long pid) {
        return readIfThere(Path.of("/proc", Long.toString(pid), "stat"))
                .map(stat -> stat.substring(stat.lastIndexOf(')') + 1).strip().split(" "))
                .filter(fields -> fields.length > 19 && !fields[0].equals("Z"))
                .map(fields -> fields[19]);
    }

    private static Optional<String> readIfThere(Path file) {
        try {
            return Optional.of(new String(Files.readAllBytes(file), UTF_8));
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
