package duet.formats.files;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import duet.formats.Filling;
import duet.formats.Supply;
import duet.formats.Workplace;
import duet.formats.files.host.FileJoiner;
import duet.model.Slice;
import duet.model.files.StoredFile;
import duet.warehouse.files.Scaffold;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Some rounds of slices, while the agents have them joined and linked to a scaffold. */
final class Attachment {
    /** Two attachments share a scaffold's file numbers, of which 0 is the server's own. */
    static final int MOST_ROUNDS = StoredFile.NUMBERS / 2 - 1;

    private final Workplace place;
    private final List<Round> rounds;
    private final int firstNumber;
    private final Map<Integer, Integer> streams = new HashMap<>();
    private final Map<Integer, CompletableFuture<FileJoiner.Attached>> replies = new HashMap<>();

    /** Slices of one part that are read side by side, by the segment that reads each. */
    record Round(Filling filling, Map<Integer, Slice> slices) {
        long bytesPerSegment() {
            return slices.values().stream().mapToLong(Slice::rawBytes).max().orElse(0);
        }

        long rows() {
            return slices.values().stream().mapToLong(Slice::rows).sum();
        }
    }

    /** Starts the agents' work. {@code turn} counts the scaffold's attachments. */
    Attachment(Workplace place, Supply supply, Scaffold scaffold, List<Round> rounds, int turn) {
        this.place = place;
        this.rounds = rounds;
        firstNumber = 1 + turn % 2 * MOST_ROUNDS;
        ListMultimap<Integer, FileJoiner.Numbered> wanted = ArrayListMultimap.create();
        IntStream.range(0, rounds.size())
                .forEach(round -> rounds.get(round)
                        .slices()
                        .forEach((segment, slice) ->
                                wanted.put(segment, new FileJoiner.Numbered(firstNumber + round, slice.chunks()))));
        for (int segment : wanted.keySet()) {
            int stream = place.job().nextStream();
            streams.put(segment, stream);
            replies.put(
                    segment,
                    place.job()
                            .start(
                                    place.agents(),
                                    place.topology().hostOf(segment),
                                    new FileJoiner.AttachFiles(
                                            place.job().id(),
                                            stream,
                                            scaffold.placeOn(segment),
                                            wanted.get(segment),
                                            supply.archive())));
        }
    }

    /** Waits for the agents, and says what has stopped one. */
    Optional<String> obstacle() {
        return replies.values().stream().map(place.job()::await).toList().stream()
                .flatMap(reply -> Stream.ofNullable(reply.obstacle()))
                .findFirst();
    }

    /** The files of each round, as the scaffold has them. */
    List<List<StoredFile>> files() {
        Map<Integer, Iterator<StoredFile>> described = Maps.toMap(
                replies.keySet(),
                segment -> place.job()
                        .await(requireNonNull(replies.get(segment)))
                        .files()
                        .iterator());
        return IntStream.range(0, rounds.size())
                .mapToObj(round -> rounds.get(round).slices().keySet().stream()
                        .map(segment ->
                                requireNonNull(described.get(segment)).next().placed(segment, firstNumber + round))
                        .toList())
                .toList();
    }

    void detach() {
        streams.entrySet().stream()
                .map(stream -> place.job()
                        .start(
                                place.agents(),
                                place.topology().hostOf(stream.getKey()),
                                new FileJoiner.DetachFiles(place.job().id(), stream.getValue())))
                .toList()
                .forEach(place.job()::await);
    }
}
