package duet.transport.rpc;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import duet.model.Json;
import duet.model.Problem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The calls that one side answers. Nothing that is not registered here is ever instantiated. */
public final class Handlers {
    private final Map<String, Function<String, Object>> byName = new ConcurrentHashMap<>();

    private final Map<String, Handlers> ofDatabases = new ConcurrentHashMap<>();
    private final Function<String, Handlers> forDatabase;

    /** Works out the reply to a call. */
    @FunctionalInterface
    public interface Answer<C, R> {
        R to(C call) throws IOException;
    }

    /** Carries out an order. */
    @FunctionalInterface
    public interface Action<C> {
        void perform(C order) throws IOException;
    }

    public Handlers() {
        this(database -> new Handlers());
    }

    /** {@code forDatabase} makes those of a further database, at its first call. */
    public Handlers(Function<String, Handlers> forDatabase) {
        this.forDatabase = forDatabase;
    }

    /** What a frame calls a call. The database is empty unless it is a further one. */
    static String nameOf(Call<?> call, String database) {
        return call.getClass().getSimpleName() + (database.isEmpty() ? "" : " " + database);
    }

    public <R, C extends Call<R>> void answer(Class<C> type, Answer<C, R> answer) {
        byName.put(type.getSimpleName(), json -> {
            try {
                return answer.to(Json.read(json, type));
            } catch (IOException | UncheckedIOException e) {
                // Disks fill up and mounts go away; both come back.
                throw Problem.UNAVAILABLE.error(Throwables.getRootCause(e).toString(), e);
            }
        });
    }

    public <C extends Call.Order> void obey(Class<C> type, Action<C> action) {
        answer(type, order -> {
            action.perform(order);
            return new Call.Done();
        });
    }

    Object handle(String name, String json) {
        List<String> callAndDatabase = Splitter.on(' ').limit(2).splitToList(name);
        Handlers asked =
                callAndDatabase.size() == 1 ? this : ofDatabases.computeIfAbsent(callAndDatabase.get(1), forDatabase);
        Function<String, Object> handler = asked.byName.get(callAndDatabase.get(0));
        if (handler == null) {
            throw Problem.REFUSED.error("unknown call " + Ascii.truncate(name, 60, "..."));
        }
        return handler.apply(json);
    }
}
