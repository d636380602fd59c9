package duet.transport.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import com.google.common.hash.Hashing;
import duet.model.Chunk;
import duet.model.Folder;
import duet.model.Json;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.Slice;
import duet.model.Store;
import duet.model.Units;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes and reads the files that list a part's slices. */
public final class ChunkLists {
    /** Stores a list in the spool, as a chunk of this name. */
    public record WriteList(Folder folder, String file, List<Slice> slices) implements Call<Chunk> {
        @Override
        public Class<Chunk> replyType() {
            return Chunk.class;
        }
    }

    /** Asks for a list that is in the archive, or else in the spool. */
    public record ReadList(Chunk list, @Nullable String archive) implements Call<Listed> {
        @Override
        public Class<Listed> replyType() {
            return Listed.class;
        }
    }

    /** A list's content. */
    public record Listed(List<Slice> slices) {}

    private ChunkLists() {}

    public static void serve(Handlers handlers, Spool spool, ArchivedChunks archives) {
        handlers.answer(WriteList.class, call -> {
            ByteArrayOutputStream packed = new ByteArrayOutputStream();
            Chunk list = write(call.folder(), call.file(), call.slices(), packed);
            spool.write(call.folder(), call.file(), packed::writeTo);
            return list;
        });
        handlers.answer(
                ReadList.class,
                call -> new Listed(read(call.list(), out -> {
                    String archive = call.archive();
                    if (archive == null) {
                        spool.copy(call.list(), out);
                    } else {
                        try (InputStream in = archives.open(archive, call.list())) {
                            call.list().copy(in, out, "in archive " + archive);
                        }
                    }
                })));
    }

    public static Chunk write(Folder folder, String file, List<Slice> slices, OutputStream out) throws IOException {
        byte[] json = Json.write(new Listed(slices)).getBytes(UTF_8);
        if (json.length > Manifest.MOST_BYTES) {
            throw Problem.REFUSED.error(
                    "the list of one physical table's chunks may take at most " + Units.bytes(Manifest.MOST_BYTES));
        }
        byte[] packed = Zstd.compress(json);
        out.write(packed);
        return new Chunk(
                folder,
                file,
                0,
                json.length,
                packed.length,
                Hashing.sha256().hashBytes(packed).toString());
    }

    /** The content must throw unless it was this very chunk. */
    public static List<Slice> read(Chunk list, Store.Content checked) throws IOException {
        if (Math.max(list.rawBytes(), list.bytes()) > Manifest.MOST_BYTES) {
            throw Problem.DAMAGED.error("the manifest gives the list " + list.key() + " an impossible size");
        }
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        checked.writeTo(packed);
        try {
            return Json.read(
                            new String(Zstd.decompress(packed.toByteArray(), (int) list.rawBytes()), UTF_8),
                            Listed.class)
                    .slices();
        } catch (ZstdException e) {
            throw Problem.DAMAGED.error(
                    "the list " + list.key() + " is not what the manifest says: " + e.getMessage(), e);
        }
    }
}
