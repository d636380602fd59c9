package duet.cli;

import com.google.common.base.Ascii;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "man", description = "Print the manual page, in roff.")
final class ManCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Override
    public void run() {
        System.out.println(".TH DUET 1 \"\" \"" + spec.root().version()[0] + "\"\n.SH NAME\n"
                + "duet \\- disaster recovery for Greenplum-family warehouses and PostgreSQL");
        print(spec.root().commandLine());
        System.out.print("""
                .SH ENVIRONMENT
                DUET_CONFIG names the configuration. DUET_JAVA_OPTS adds options for the JVM, and JAVA_HOME picks it.
                .SH FILES
                The service reads /etc/duet/duet.yaml and /etc/duet/environment.
                .SH SEE ALSO
                The manual in /usr/share/duet/docs, and /usr/share/duet/duet.example.yaml.
                """);
    }

    private static void print(CommandLine command) {
        System.out.println(".SH " + Ascii.toUpperCase(command.getCommandSpec().qualifiedName()) + "\n.nf");
        // The empty escape keeps a line that starts with a dot or a quote from being a request.
        command.getUsageMessage(CommandLine.Help.Ansi.OFF)
                .lines()
                .forEach(line -> System.out.println(
                        "\\&" + line.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")));
        System.out.println(".fi");
        command.getSubcommands().values().forEach(ManCommand::print);
    }
}
