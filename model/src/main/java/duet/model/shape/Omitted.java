package duet.model.shape;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Manifests leave empty lists out. */
final class Omitted {
    private Omitted() {}

    static <T> List<T> orEmpty(@Nullable List<T> list) {
        return list == null ? List.of() : List.copyOf(list);
    }
}
