package duet.cli;

import picocli.CommandLine;

/** Colour, which only a terminal gets, and none if NO_COLOR is set. */
public final class Terminal {
    private Terminal() {}

    public static boolean isPresent() {
        return System.console() != null;
    }

    public static String red(String text) {
        return paint(CommandLine.Help.Ansi.Style.fg_red, text);
    }

    public static String yellow(String text) {
        return paint(CommandLine.Help.Ansi.Style.fg_yellow, text);
    }

    public static String green(String text) {
        return paint(CommandLine.Help.Ansi.Style.fg_green, text);
    }

    private static String paint(CommandLine.Help.Ansi.Style style, String text) {
        return CommandLine.Help.Ansi.AUTO.enabled() ? style.on() + text + style.off() : text;
    }
}
