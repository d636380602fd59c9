package duet.warehouse.schema;

import com.google.common.collect.Lists;
import duet.model.DuetException;
import duet.model.TableName;
import duet.model.shape.Relation;
import duet.warehouse.Session;
import duet.warehouse.shape.ShapeReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads relations in short transactions that wait for no lock, so that nobody queues behind them or deadlocks with them. */
final class BriefReads {
    static final int BATCH = 100;

    private BriefReads() {}

    static Optional<Relation> alone(Session site, TableName table, Consumer<DuetException> unreadable) {
        return read(
                        site,
                        List.of(table),
                        names -> List.of(ShapeReader.alone(site, table)),
                        (name, failure) -> unreadable.accept(failure))
                .stream()
                .findAny();
    }

    /** A batch that fails is halved until the relations at fault are alone, and only those are left out. */
    static <T> List<T> read(
            Session site,
            List<TableName> names,
            Function<List<TableName>, List<T>> reader,
            BiConsumer<TableName, DuetException> unreadable) {
        List<T> values = new ArrayList<>();
        if (names.isEmpty()) {
            return values;
        }
        site.beginRepeatableRead();
        Optional<DuetException> failure = Attempts.of(() -> {
            site.execute("set local lock_timeout = '1ms'");
            values.addAll(reader.apply(names));
        });
        site.rollback();
        if (failure.isPresent() && names.size() == 1) {
            unreadable.accept(names.get(0), failure.get());
        } else if (failure.isPresent()) {
            Lists.partition(names, (names.size() + 1) / 2)
                    .forEach(half -> values.addAll(read(site, half, reader, unreadable)));
        }
        return values;
    }
}
