package duet.archive;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import duet.archive.host.Filer;
import duet.model.Chunk;
import duet.model.Manifest;
import duet.model.Slice;
import duet.transport.Agents;
import duet.transport.Job;
import duet.transport.Spooled;
import java.util.List;

/** The archive stage: each host files its own chunks, and the manifests go last. */
public final class Archiver {
    private Archiver() {}

    public static void file(Job job, String archive, List<Manifest> versions, Agents source, String coordinator) {
        for (List<Slice> page : Spooled.pages(job, source, versions)) {
            ListMultimap<String, Chunk> byHost = ArrayListMultimap.create();
            page.forEach(slice -> byHost.putAll(slice.host(), slice.chunks()));
            job.engage(source, byHost.keySet());
            byHost.keySet().stream()
                    .map(host -> job.start(source, host, new Filer.FileChunks(archive, byHost.get(host))))
                    .toList()
                    .forEach(job::await);
        }
        job.call(source, coordinator, new Filer.FileManifests(archive, versions));
    }
}
