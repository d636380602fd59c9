package duet.formats.files;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Streams;
import com.google.common.collect.Table;
import duet.formats.Workplace;
import duet.formats.files.host.FilePacker;
import duet.model.Slice;
import duet.model.files.FileMark;
import duet.model.files.FilePlace;
import duet.model.files.StoredFile;
import duet.transport.rpc.Call;
import duet.warehouse.change.Physical;
import duet.warehouse.files.FileLists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Has the agents copy the files of some parts, on all segments at once. */
final class FilePage {
    private final Workplace place;
    private final List<FileChoice.Chosen> parts;
    private final ListMultimap<Integer, StoredFile> files;
    private final Table<Long, Integer, FilePlace> places;
    private final Map<Integer, Growth> growths = new HashMap<>();
    private final Set<Integer> outOfReach = new HashSet<>();

    /** What has become of one part. Without a {@code growth} all its files were copied. */
    record Copied(FileChoice.Chosen part, Optional<Growth> growth, List<Slice> slices, List<FileMark> marks) {}

    private record Item(int part, StoredFile file) {}

    FilePage(Workplace place, List<FileChoice.Chosen> parts) {
        this.place = place;
        this.parts = parts;
        List<Physical> tables = Lists.transform(parts, part -> part.order().source());
        files = FileLists.files(place.session(), tables);
        places = FileLists.places(place.session(), Lists.transform(tables, Physical::oid));
    }

    /** Leaves out the parts whose files an agent cannot reach. */
    List<Copied> copy() {
        for (int part = 0; part < parts.size(); part++) {
            Optional<Growth> growth = Growth.of(parts.get(part), files.get(part), place.smallTableBytes());
            if (growth.isPresent()) {
                growths.put(part, growth.get());
            }
        }
        lookAtFiles();
        outOfReach.forEach(files::removeAll);
        Map<Integer, Copied> copied = new TreeMap<>();
        Map<Integer, Integer> streams = new HashMap<>();
        IntStream.range(0, parts.size())
                .filter(part -> !outOfReach.contains(part))
                .forEach(part -> {
                    copied.put(
                            part,
                            new Copied(
                                    parts.get(part),
                                    Optional.ofNullable(growths.get(part)),
                                    new ArrayList<>(),
                                    new ArrayList<>()));
                    streams.put(part, place.job().nextStream());
                });
        onEachSegment(
                items -> new FilePacker.PackFiles(
                        place.job().id(),
                        Lists.transform(
                                items,
                                item -> new FilePacker.Packing(
                                        sourceOf(item),
                                        parts.get(item.part()).order().folder(),
                                        requireNonNull(streams.get(item.part()))))),
                FilePacker.PackedFiles::files,
                (item, packed) -> add(requireNonNull(copied.get(item.part())), item.file(), packed));
        return List.copyOf(copied.values());
    }

    private void lookAtFiles() {
        List<Integer> refilled = new ArrayList<>();
        onEachSegment(
                items -> new FilePacker.LookAtFiles(Lists.transform(items, this::sourceOf)),
                FilePacker.Findings::findings,
                (item, finding) -> {
                    if (finding != FilePacker.Finding.READY) {
                        (finding == FilePacker.Finding.REFILLED ? refilled : outOfReach).add(item.part());
                    }
                });
        refilled.forEach(growths::remove);
    }

    private void add(Copied part, StoredFile file, FilePacker.Packed packed) {
        packed.slices()
                .forEach(chunks -> part.slices()
                        .add(new Slice(file.segment(), place.topology().hostOf(file.segment()), chunks)));
        SortedMap<Long, String> hidden = new TreeMap<>(file.hidden().headMap(packed.lastRow() + 1));
        part.marks()
                .add(new FileMark(
                        file.withHidden(hidden), packed.lastRow(), packed.stamp(), FileMark.digestOf(hidden)));
    }

    private FilePacker.Source sourceOf(Item item) {
        Physical table = parts.get(item.part()).order().source();
        Growth growth = growths.get(item.part());
        return new FilePacker.Source(
                requireNonNull(places.get(table.oid(), item.file().segment())),
                item.file(),
                FileLists.columnsOf(table),
                growth == null ? null : growth.markOf(item.file()));
    }

    private <R, A> void onEachSegment(
            Function<List<Item>, Call<R>> call, Function<R, List<A>> answers, BiConsumer<Item, A> take) {
        ListMultimap<Integer, Item> items =
                MultimapBuilder.treeKeys().arrayListValues().build();
        files.forEach((part, file) -> items.put(file.segment(), new Item(part, file)));
        Maps.toMap(
                        items.keySet(),
                        segment -> place.job()
                                .start(
                                        place.agents(),
                                        place.topology().hostOf(segment),
                                        call.apply(items.get(segment))))
                .forEach((segment, reply) -> Streams.forEachPair(
                        items.get(segment).stream(), answers.apply(place.job().await(reply)).stream(), take));
    }
}
