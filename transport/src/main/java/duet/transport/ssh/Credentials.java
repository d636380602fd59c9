package duet.transport.ssh;

import com.jcraft.jsch.Identity;
import java.util.List;

/** Whom to trust and who to be. Asked at each login, so a corrected file needs no restart. */
public interface Credentials {
    KnownHosts knownHosts();

    List<Identity> identities();
}
