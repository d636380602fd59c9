package duet.e2e;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import duet.sandbox.ServerProcess;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs a class's tests on each installed engine, with a controller running. Classes share one installation for each
 * engine, so each test works in a schema of its own and puts back whatever else it changes.
 */
@ParameterizedClass(name = "{0}")
@EnumSource(Engine.class)
abstract class OnBothEngines {
    private static final Map<Engine, Installation> SHARED = new EnumMap<>(Engine.class);
    private static final AtomicInteger SCHEMAS = new AtomicInteger();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> SHARED.values().forEach(Installation::close)));
    }

    @Parameter
    Engine engine;

    Installation duet;
    String schema;

    @BeforeEach
    void prepare() {
        assumeTrue(concerns(engine), "not on this engine");
        duet = SHARED.computeIfAbsent(engine, key -> new Installation(SandboxOptions.of(key), true));
        SHARED.values().stream().filter(other -> other != duet).forEach(Installation::stopControllers);
        duet.ensureController();
        schema = "s" + SCHEMAS.incrementAndGet();
        duet.wiring.toMain.focusOn(schema);
        duet.wiring.toReserve.focusOn(schema);
        duet.onMain("create schema " + schema);
    }

    boolean concerns(Engine other) {
        return true;
    }

    /** A test that fails half way must not take the others with it. */
    @AfterEach
    void replaceIfSpoiled() {
        if (duet != null && !isTidy()) {
            discardInstallation();
        }
    }

    void discardInstallation() {
        SHARED.remove(engine).close();
        duet = null;
    }

    /** SQL with "@." standing for the test's schema, and {@code [[...]]} for Greenplum only. */
    String sql(String text) {
        return duet.dialect(text.replace("@.", schema + "."));
    }

    String table(String name) {
        return schema + "." + name;
    }

    /** As Duet's statements spell it. A pause at a word that any table's work has may catch another test's. */
    String quoted(String name) {
        return "\"" + schema + "\".\"" + name + "\"";
    }

    /** Restarts the controller under another configuration, until the test ends. */
    void reconfigure(UnaryOperator<String> edit) {
        duet.stopControllers();
        duet.configure(edit);
        duet.startController();
    }

    private boolean isTidy() {
        try {
            duet.wiring.mend();
            if (!duet.isConfiguredAsUsual()) {
                duet.stopControllers();
                duet.configure(text -> text);
            }
            return duet.sandbox.servers().stream().allMatch(ServerProcess::running)
                    && duet.askState("select count(*) from task").equals("0");
        } catch (RuntimeException | AssertionError e) {
            return false;
        }
    }
}
