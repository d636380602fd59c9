package duet.cli;

import picocli.CommandLine;

/** Colour, which only a terminal gets, and none if NO_COLOR is set. */
final class Terminal {
    private Terminal() {}

    static boolean isPresent() {
        return System.console() != null;
    }

    static String red(String text) {
        return paint(CommandLine.Help.Ansi.Style.fg_red, text);
    }

    static String yellow(String text) {
        return paint(CommandLine.Help.Ansi.Style.fg_yellow, text);
    }

    static String green(String text) {
        return paint(CommandLine.Help.Ansi.Style.fg_green, text);
    }

    private static String paint(CommandLine.Help.Ansi.Style style, String text) {
        return CommandLine.Help.Ansi.AUTO.enabled() ? style.on() + text + style.off() : text;
    }
}
