package duet.transport.ssh;

import com.google.common.hash.Hashing;
import com.google.common.io.BaseEncoding;
import com.jcraft.jsch.HostKey;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Shell;

/** The text of a known_hosts file, and its path on the controller for messages. */
public record KnownHosts(String file, String text) {
    /** Says which key was refused and how to trust it. */
    DuetException refusal(Hop hop, HostKey offered, boolean changed) {
        String fingerprint = BaseEncoding.base64()
                .omitPadding()
                .encode(Hashing.sha256()
                        .hashBytes(BaseEncoding.base64().decode(offered.getKey()))
                        .asBytes());
        String name = hop.port() == 22 ? hop.host() : "[" + hop.host() + "]:" + hop.port();
        String forget = changed ? "ssh-keygen -f " + Shell.quote(file) + " -R " + Shell.quote(name) + " && " : "";
        return Problem.UNAVAILABLE.error("the host key of " + name + (changed ? " has changed" : " is unknown")
                + ". Its fingerprint is SHA256:" + fingerprint + ". If that is right, trust it with: " + forget
                + "echo " + Shell.quote(name + " " + offered.getType() + " " + offered.getKey()) + " >> "
                + Shell.quote(file));
    }
}
