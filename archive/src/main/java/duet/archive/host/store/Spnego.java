package duet.archive.host.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.security.auth.module.Krb5LoginModule;
import java.io.IOException;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import javax.security.auth.Subject;
import javax.security.auth.login.LoginException;
import org.ietf.jgss.GSSContext;
import org.ietf.jgss.GSSException;
import org.ietf.jgss.GSSManager;
import org.ietf.jgss.GSSName;
import org.ietf.jgss.Oid;

/** Proves a Kerberos principal to a web server. Each proof has a login of its own, so no ticket is kept to expire. */
final class Spnego {
    private static final String SETTINGS = "java.security.krb5.conf";
    private static final String MECHANISM = "1.3.6.1.5.5.2";

    private Spnego() {}

    /** The Authorization header of one request. One at a time, since the JDK has one krb5.conf for the process. */
    static synchronized String authorization(Kerberos kerberos, String host) throws IOException {
        String settings = kerberos.settings();
        if (settings == null) {
            return prove(kerberos, host);
        }
        String usual = System.getProperty(SETTINGS);
        try (NamelessFile file = NamelessFile.of(settings.getBytes(UTF_8))) {
            System.setProperty(SETTINGS, file.path().toString());
            return prove(kerberos, host);
        } finally {
            System.getProperties().compute(SETTINGS, (name, ours) -> usual);
        }
    }

    private static String prove(Kerberos kerberos, String host) throws IOException {
        try (NamelessFile keytab =
                NamelessFile.of(Base64.getDecoder().decode(kerberos.keytab().value()))) {
            Subject subject = logIn(kerberos.principal(), keytab);
            byte[] proof = Subject.doAs(subject, (PrivilegedExceptionAction<byte[]>) () -> proofFor(host));
            return "Negotiate " + Base64.getEncoder().encodeToString(proof);
        } catch (LoginException e) {
            throw new IOException("cannot log in to Kerberos as " + kerberos.principal() + ": " + reasonOf(e), e);
        } catch (PrivilegedActionException e) {
            throw new IOException(
                    "Kerberos gives no ticket for HTTP/" + host + ": "
                            + e.getException().getMessage(),
                    e);
        }
    }

    private static Subject logIn(String principal, NamelessFile keytab) throws LoginException {
        Subject subject = new Subject();
        Krb5LoginModule login = new Krb5LoginModule();
        login.initialize(
                subject,
                null,
                new HashMap<>(),
                Map.of(
                        "principal", principal,
                        "useKeyTab", "true",
                        "keyTab", keytab.path().toString(),
                        "doNotPrompt", "true",
                        "refreshKrb5Config", "true"));
        login.login();
        login.commit();
        return subject;
    }

    private static byte[] proofFor(String host) throws GSSException {
        GSSManager manager = GSSManager.getInstance();
        GSSContext context = manager.createContext(
                manager.createName("HTTP@" + host, GSSName.NT_HOSTBASED_SERVICE),
                new Oid(MECHANISM),
                null,
                GSSContext.DEFAULT_LIFETIME);
        try {
            return context.initSecContext(new byte[0], 0, 0);
        } finally {
            context.dispose();
        }
    }

    /** The JDK's words for the commonest mistakes name something else. */
    private static String reasonOf(LoginException failure) {
        String reason = String.valueOf(failure.getMessage());
        if (failure.getCause() instanceof IOException cause) {
            return "no KDC answers (" + cause + ")";
        } else if (reason.contains("Unable to obtain password")) {
            return "the keytab has no key of that principal, or none of a type that krb5.conf allows";
        } else if (reason.contains("Checksum failed")
                || reason.contains("Pre-authentication information was invalid")) {
            return "the KDC has another key than the keytab, which may be out of date";
        }
        return reason;
    }
}
