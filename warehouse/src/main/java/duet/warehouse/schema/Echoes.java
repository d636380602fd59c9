package duet.warehouse.schema;

import com.google.common.collect.Lists;
import duet.model.Json;
import duet.warehouse.Session;
import duet.warehouse.shape.SqlText;
import duet.warehouse.site.Carried;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Two releases print some definitions differently. A standby of another release than the primary's therefore remembers what
 * each one that it was given reads like here, and the two agree for as long as neither changes.
 */
final class Echoes {
    private final Session standby;
    private final StandbyWriter writer;
    private final boolean expected;
    private final Set<String> known = new HashSet<>();

    Echoes(SchemaSource primary, Session standby, StandbyWriter writer) {
        this.standby = standby;
        this.writer = writer;
        this.expected = primary instanceof LiveSchema live
                && !live.site()
                        .session()
                        .server()
                        .dialect()
                        .printsLike(standby.server().dialect());
        if (expected) {
            known.addAll(Carried.read(standby, Carried.Kind.ECHO).keySet());
        }
    }

    boolean agree(Definition present, Definition wanted) {
        return comparable(present).equals(comparable(wanted)) || (expected && known.contains(echo(present, wanted)));
    }

    /** Call it with those that have just been created or replaced whole. */
    void listen(List<Definition> given, Supplier<Map<String, Definition>> present) {
        if (!expected || given.isEmpty()) {
            return;
        }
        Map<String, Definition> printed = present.get();
        List<String> heard = new ArrayList<>();
        for (Definition wanted : given) {
            Definition own = printed.get(wanted.object());
            // One that names something which has been set aside since is yet to be replaced.
            if (own != null
                    && !agree(own, wanted)
                    && !DefinitionSync.SET_ASIDE_SUFFIX
                            .matcher(String.join("", own.statements()))
                            .find()) {
                heard.add(echo(own, wanted));
            }
        }
        known.addAll(heard);
        writer.remember(() -> Carried.add(standby, Carried.Kind.ECHO, heard, false));
    }

    private static List<String> comparable(Definition definition) {
        return Lists.transform(definition.essence(), SqlText::comparable);
    }

    /** The same from both sides, so that it still holds when the sites have changed roles. */
    private static String echo(Definition one, Definition other) {
        return Json.digest(Stream.of(one, other)
                .map(definition -> Json.digest(definition.essence()))
                .sorted()
                .toList());
    }
}
