package duet.e2e;

import static java.util.stream.Collectors.joining;

import duet.sandbox.ServerProcess;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A process to kill or freeze. */
enum Victim {
    CONTROLLER,
    MAIN_AGENT,
    RESERVE_AGENT,
    JUMP_HOST,
    MAIN_DATABASE,
    RESERVE_DATABASE;

    /** Sends SIGKILL, and starts again whatever an operator or init system would. */
    void kill(Installation duet) {
        List<ProcessHandle> processes = processes(duet);
        server(duet).ifPresentOrElse(ServerProcess::kill, () -> processes.forEach(ProcessHandle::destroyForcibly));
        server(duet).ifPresent(ServerProcess::start);
        if (this == CONTROLLER) {
            duet.startController();
        }
    }

    void freezeDuring(Installation duet, Runnable meanwhile) {
        List<ProcessHandle> processes = processes(duet);
        signal("-STOP", processes);
        try {
            meanwhile.run();
        } finally {
            signal("-CONT", processes);
        }
    }

    private List<ProcessHandle> processes(Installation duet) {
        return switch (this) {
            case CONTROLLER -> List.of(duet.controller().toHandle());
            case MAIN_AGENT, RESERVE_AGENT ->
                Leftovers.processes(this == MAIN_AGENT ? duet.sandbox.main() : duet.sandbox.reserve(), "/agent/");
            default -> server(duet).orElseThrow().processes();
        };
    }

    private Optional<ServerProcess> server(Installation duet) {
        return Optional.ofNullable(Map.of(JUMP_HOST, "jump-main", MAIN_DATABASE, "main", RESERVE_DATABASE, "reserve")
                        .get(this))
                .map(duet.sandbox::server);
    }

    private static void signal(String signal, List<ProcessHandle> processes) {
        Cli.run(new ProcessBuilder(
                "sh",
                "-c",
                "kill " + signal + " "
                        + processes.stream().map(process -> "" + process.pid()).collect(joining(" "))));
    }
}
