package duet.archive.host;

import com.google.common.collect.Maps;
import duet.model.Evidence;
import duet.model.Folder;
import duet.model.InstallationId;
import duet.model.Manifest;
import duet.model.TableName;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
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

    /** Asks what the newest version of each of a page of tables is like. */
    public record AskEvidence(String archive, List<TableName> tables) implements Call<Holdings> {
        @Override
        public Class<Holdings> replyType() {
            return Holdings.class;
        }
    }

    /** A table that the archive never had, or has as dropped, is left out. */
    public record Holdings(List<Held> tables) {}

    /** One table's newest version. */
    public record Held(TableName table, Folder version, Instant snapshotAt, Evidence evidence) {}

    /** Asks for a version's manifest. */
    public record AskManifest(String archive, Folder version) implements Call<Manifest> {
        @Override
        public Class<Manifest> replyType() {
            return Manifest.class;
        }
    }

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
                call -> archives.write(
                        call.archive(),
                        archive -> new Entries(
                                List.copyOf(newest(archive, call.tables()).values()))));
        handlers.answer(
                AskEvidence.class, call -> archives.write(call.archive(), archive -> holdings(archive, call.tables())));
        handlers.answer(
                AskManifest.class, call -> archives.write(call.archive(), archive -> archive.manifest(call.version())));
    }

    private static Map<TableName, IndexEntry> newest(Archive archive, List<TableName> tables) throws IOException {
        Map<TableName, IndexEntry> newest = new ConcurrentHashMap<>();
        SideBySide.forEach(
                tables,
                table -> archive.entries(
                        IndexEntry.hashOf(table),
                        entry -> newest.merge(table, entry, BinaryOperator.maxBy(IndexEntry.OLDEST_FIRST))));
        return newest;
    }

    private static Holdings holdings(Archive archive, List<TableName> tables) throws IOException {
        Map<TableName, Folder> versions = Maps.transformValues(
                Maps.filterValues(newest(archive, tables), entry -> !entry.dropped()), IndexEntry::version);
        Queue<Held> held = new ConcurrentLinkedQueue<>();
        archive.walk()
                .manifests(
                        Set.copyOf(versions.values()),
                        version -> version.tables().stream()
                                .filter(table -> version.folder().equals(versions.get(table.name())))
                                .forEach(table -> held.add(new Held(
                                        table.name(),
                                        version.folder(),
                                        version.source().snapshotAt(),
                                        Evidence.of(table)))),
                        // What is damaged is as good as missing.
                        (version, damage) -> {});
        return new Holdings(List.copyOf(held));
    }
}
