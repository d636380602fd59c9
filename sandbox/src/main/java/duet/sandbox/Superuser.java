package duet.sandbox;

import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;

/** The login that all databases of a sandbox share. Its password is random, and kept in private files. */
record Superuser(Path dir) {
    static final String NAME = "dba";

    void create() {
        byte[] random = new byte[16];
        new SecureRandom().nextBytes(random);
        String password = HexFormat.of().formatHex(random);
        Folders.append(passwordFile(), password);
        Folders.append(pgpass(), Loopback.ADDRESS + ":*:*:" + NAME + ":" + password + "\n");
    }

    Path passwordFile() {
        return dir.resolve("password");
    }

    Path pgpass() {
        return dir.resolve("pgpass");
    }
}
