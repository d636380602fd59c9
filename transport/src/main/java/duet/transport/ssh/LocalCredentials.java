package duet.transport.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.jcraft.jsch.AgentIdentityRepository;
import com.jcraft.jsch.AgentProxyException;
import com.jcraft.jsch.Identity;
import com.jcraft.jsch.JSch;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.SSHAgentConnector;
import duet.model.Problem;
import duet.model.Secret;
import duet.model.TextFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The controller's own key file or, without one, the keys of its ssh-agent. */
public record LocalCredentials(
        Path knownHostsFile,
        @Nullable Path keyFile,
        @Nullable Secret passphrase) implements Credentials {
    @Override
    public KnownHosts knownHosts() {
        try {
            return new KnownHosts(knownHostsFile.toString(), TextFiles.read(knownHostsFile));
        } catch (IOException e) {
            throw Problem.UNAVAILABLE.error("cannot read the known hosts: " + e, e);
        }
    }

    @Override
    public List<Identity> identities() {
        try {
            return keyFile == null ? ofSshAgent() : ofFile(keyFile);
        } catch (JSchException | AgentProxyException e) {
            String source = keyFile == null ? "the ssh-agent (ssh.key_file is not set)" : "the SSH key " + keyFile;
            throw Problem.UNAVAILABLE.error("cannot use " + source + ": " + e.getMessage(), e);
        }
    }

    private static List<Identity> ofSshAgent() throws AgentProxyException {
        return List.copyOf(new AgentIdentityRepository(new SSHAgentConnector()).getIdentities());
    }

    private List<Identity> ofFile(Path file) throws JSchException {
        JSch jsch = new JSch();
        jsch.addIdentity(
                file.toString(), passphrase == null ? null : passphrase.value().getBytes(UTF_8));
        List<Identity> identities = List.copyOf(jsch.getIdentityRepository().getIdentities());
        if (identities.stream().anyMatch(Identity::isEncrypted)) {
            throw new JSchException(passphrase == null ? "it needs a passphrase" : "the passphrase is wrong");
        }
        return identities;
    }
}
