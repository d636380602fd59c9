package duet.archive.host.store;

import duet.model.Secret;
import org.jspecify.annotations.Nullable;

/**
 * All that a host needs to log in to a realm.
 *
 * @param keytab the file's content, in Base64
 * @param settings the content of a krb5.conf, or null for the host's own
 */
public record Kerberos(
        String principal, Secret keytab, @Nullable String settings) {}
