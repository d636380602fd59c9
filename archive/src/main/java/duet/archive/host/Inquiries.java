package duet.archive.host;

import duet.model.InstallationId;
import duet.model.TableName;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Answers questions about an archive, which the controller's own host may be unable to read. */
public final class Inquiries {
    /** Asks whose an archive is. It needs no key, and changes nothing. */
    public record AskOwner(String archive) implements Call<Owner> {
        @Override
        public Class<Owner> replyType() {
            return Owner.class;
        }
    }

    /** Null if the place is no archive yet. */
    public record Owner(@Nullable InstallationId identity) {}

    /** Asks for the newest entry of each of a page of tables. */
    public record AskNewest(String archive, List<TableName> tables) implements Call<Entries> {
        @Override
        public Class<Entries> replyType() {
            return Entries.class;
        }
    }

    /** A table that the archive never had is left out. */
    public record Entries(List<IndexEntry> entries) {}

    private Inquiries() {}

    public static void serve(Handlers handlers, OpenArchives archives) {
        handlers.answer(AskOwner.class, call -> {
            Archive archive = archives.get(call.archive());
            try {
                return new Owner(Marker.find(archive.plain(), archive.location())
                        .map(Marker::owner)
                        .orElse(null));
            } catch (IOException e) {
                throw archive.location().failure("read", e);
            }
        });
        handlers.answer(
                AskNewest.class,
                call -> archives.write(call.archive(), archive -> {
                    Map<String, IndexEntry> newest = new ConcurrentHashMap<>();
                    SideBySide.forEach(
                            call.tables(),
                            table -> archive.entries(
                                    IndexEntry.hashOf(table),
                                    entry -> newest.merge(
                                            entry.table(), entry, BinaryOperator.maxBy(IndexEntry.OLDEST_FIRST))));
                    return new Entries(List.copyOf(newest.values()));
                }));
    }
}
