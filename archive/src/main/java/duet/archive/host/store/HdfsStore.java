package duet.archive.host.store;

import com.fasterxml.jackson.databind.JsonNode;
import duet.model.JobId;
import duet.model.Store;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;

/** A folder in HDFS, reached through WebHDFS so that hosts need no Hadoop client. */
public final class HdfsStore implements Store {
    private static final int MOST_RIVALS = 20;

    private final WebHdfs hdfs;

    public HdfsStore(HdfsFolder root) {

        hdfs = new WebHdfs(root);
    }

    @Override
    public void put(String key, Content content) throws IOException {
        String unfinished = partOf(Keys.check(key));
        try {
            hdfs.write(unfinished, content);
            if (!hdfs.rename(unfinished, key) && !(size(unfinished).isPresent() && replaceInSteps(unfinished, key))) {
                throw new IOException("HDFS would not rename " + unfinished + " to " + key + ", and gave no reason");
            }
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
            return OptionalLong.of(hdfs.get(Keys.check(key), "GETFILESTATUS")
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
                page = hdfs.get(
                                Keys.check(folder),
                                "LISTSTATUS_BATCH" + (last.isEmpty() ? "" : "&startafter=" + HdfsRequest.encode(last)))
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
        remove(Keys.check(key));
        if (Keys.hasOwnFolder(key)) {
            deleteIfEmpty(key.substring(0, key.lastIndexOf('/')));
        }
    }

    private static String partOf(String key) {
        return key + "." + JobId.random() + ".part";
    }

    /** For a gateway that renames onto no file. The old one is kept until the new one is in its place. */
    private boolean replaceInSteps(String unfinished, String key) throws IOException {
        Deque<String> setAside = new ArrayDeque<>();
        boolean done = false;
        try {
            // Another writer of the same key can get in between the steps.
            for (int i = 0; !done && i < MOST_RIVALS; i++) {
                String old = partOf(key);
                if (hdfs.rename(key, old)) {
                    setAside.push(old);
                }
                done = hdfs.rename(unfinished, key);
            }
        } finally {
            if (!done && !setAside.isEmpty()) {
                // If even this fails, the file waits under its other name for the next expiry.
                hdfs.rename(setAside.getFirst(), key);
            }
        }
        if (done) {
            for (String old : setAside) {
                remove(old);
            }
        }
        return done;
    }

    private void remove(String key) throws IOException {
        if (!hdfs.delete(key) && size(key).isPresent()) {
            throw new IOException("HDFS would not delete " + key + ", and gave no reason");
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
            if (hdfs.get(folder, "GETFILESTATUS").at("/FileStatus/childrenNum").asInt(1) == 0) {
                // An empty folder that stays does no harm.
                hdfs.delete(folder);
            }
        } catch (NoSuchFileException alreadyGone) {
            // Somebody else deleted the last file at the same time.
        }
    }
}
