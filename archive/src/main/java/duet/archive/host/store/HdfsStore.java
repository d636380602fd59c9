package duet.archive.host.store;

import com.fasterxml.jackson.databind.JsonNode;
import duet.model.JobId;
import duet.model.Store;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.HashSet;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;

/** A folder in HDFS, reached through WebHDFS so that hosts need no Hadoop client. */
public final class HdfsStore implements Store {
    private final HdfsFolder root;
    private final WebHdfs hdfs;

    public HdfsStore(HdfsFolder root) {
        this.root = root;
        hdfs = new WebHdfs(root);
    }

    @Override
    public void put(String key, Content content) throws IOException {
        String unfinished = Keys.check(key) + "." + JobId.random() + ".part";
        try {
            hdfs.write(unfinished, content);
            hdfs.call(
                    "PUT",
                    unfinished,
                    "RENAME&renameoptions=OVERWRITE&destination=" + WebHdfs.encode(root.path() + "/" + key));
        } catch (IOException | RuntimeException e) {
            try {
                delete(unfinished);
            } catch (IOException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    @Override
    public InputStream get(String key) throws IOException {
        return hdfs.read(Keys.check(key));
    }

    @Override
    public OptionalLong size(String key) throws IOException {
        try {
            return OptionalLong.of(hdfs.call("GET", Keys.check(key), "GETFILESTATUS")
                    .required("FileStatus")
                    .required("length")
                    .asLong());
        } catch (NoSuchFileException e) {
            return OptionalLong.empty();
        }
    }

    @Override
    public void list(String folder, Consumer<Entry> visitor) throws IOException {
        String last = "";
        Set<String> seen = Set.of();
        JsonNode page;
        do {
            try {
                page = hdfs.call(
                                "GET",
                                Keys.check(folder),
                                "LISTSTATUS_BATCH" + (last.isEmpty() ? "" : "&startafter=" + WebHdfs.encode(last)))
                        .required("DirectoryListing");
            } catch (NoSuchFileException e) {
                return;
            }
            // A gateway that ignores startafter would send the same page for ever.
            Set<String> before = seen;
            seen = new HashSet<>();
            for (JsonNode file : page.requiredAt("/partialListing/FileStatuses/FileStatus")) {
                String name = file.path("pathSuffix").asText();
                if (!seen.add(name) || before.contains(name)) {
                    throw new IOException("the listing of " + folder + " repeats " + name);
                }
                last = name;
                visit(folder + "/" + last, file, visitor);
            }
        } while (page.path("remainingEntries").asInt() > 0);
    }

    @Override
    public void delete(String key) throws IOException {
        hdfs.call("DELETE", Keys.check(key), "DELETE");
        if (Keys.hasOwnFolder(key)) {
            deleteIfEmpty(key.substring(0, key.lastIndexOf('/')));
        }
    }

    private void visit(String key, JsonNode file, Consumer<Entry> visitor) throws IOException {
        if (!Keys.isValid(key)) {
            return;
        }
        if (file.path("type").asText().equals("DIRECTORY")) {
            list(key, visitor);
        } else {
            visitor.accept(new Entry(key, file.path("length").asLong()));
        }
    }

    private void deleteIfEmpty(String folder) throws IOException {
        try {
            if (hdfs.call("GET", folder, "GETFILESTATUS")
                            .at("/FileStatus/childrenNum")
                            .asInt(1)
                    == 0) {
                hdfs.call("DELETE", folder, "DELETE&recursive=false");
            }
        } catch (NoSuchFileException alreadyGone) {
            // Somebody else deleted the last file at the same time.
        }
    }
}
