package duet.warehouse.shape;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Column;
import duet.model.shape.Relation;
import duet.warehouse.Blocker;
import duet.warehouse.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Changes the owners, grants and policies of a standby's relations, and nothing else of them. What takes a right away does
 * not depend on what gives one, and no grant comes before the row security that goes with it.
 */
public final class Regranting {
    private final Standby standby;

    /**
     * What takes effect whole or not at all.
     *
     * @param otherwise the parts of it that are to be done even if it fails
     */
    public record Step(String words, Runnable work, List<Step> otherwise) {}

    public Regranting(Session session) {
        standby = Standby.of(session);
    }

    /** For a relation without row security. */
    public List<Step> grant(AccessRows.Row local, Access wanted) {
        return grant(local.name(), local.kind() == 'S', local.access(), wanted);
    }

    /** Only takes rights away, which needs no lock. */
    public List<Step> revoke(AccessRows.Row local, Access wanted) {
        return revoke(local.name(), local.kind() == 'S', local.access(), wanted);
    }

    /** Gives a table the owner, grants and policies of another, which may have another name. */
    public List<Step> follow(Relation local, Relation wanted) {
        Access access = Access.of(wanted).within(Lists.transform(local.columns(), Column::name));
        List<Step> grants = grant(local.name(), false, Access.of(local), access);
        RowSecurity own = RowSecurity.of(local);
        RowSecurity due = RowSecurity.of(wanted);
        List<Step> closing =
                secure(local, due.closedWithout(policy -> !own.features().contains(policy)), true);
        // Once it shows no row too many, neither has to wait for the other, and no reader has to go.
        List<Step> all = Stream.concat(grants.stream(), secure(local, due, !closing.isEmpty()).stream())
                .toList();
        if (closing.isEmpty()) {
            return all;
        }
        return List.of(new Step(
                all.stream().map(Step::words).collect(joining(", ")),
                () -> all.forEach(step -> step.work().run()),
                Stream.concat(revoke(local.name(), false, Access.of(local), access).stream(), closing.stream())
                        .toList()));
    }

    private List<Step> grant(TableName name, boolean sequence, Access local, Access wanted) {
        if (local.agreesWith(wanted)) {
            return List.of();
        }
        List<String> steps = local.stepsTo(wanted);
        Runnable work = script(Privileges.statements(standby, name, sequence, local, wanted));
        return List.of(new Step(
                steps.isEmpty() ? "set privileges" : String.join(", ", steps),
                local.owner().equals(wanted.owner()) ? work : () -> despiteReaders(name, work),
                revoke(name, sequence, local, wanted)));
    }

    private List<Step> revoke(TableName name, boolean sequence, Access local, Access wanted) {
        Access less = local.notBeyond(wanted);
        return step(local.stepsTo(less), script(Privileges.statements(standby, name, sequence, local, less)));
    }

    private List<Step> secure(Relation local, RowSecurity wanted, boolean urgent) {
        RowSecurity own = RowSecurity.of(local);
        FeatureSql sql = new FeatureSql(standby, local);
        Runnable work = script(own.changesTo(wanted, sql::remove, sql::add));
        return step(own.stepsTo(wanted), urgent ? () -> despiteReaders(local.name(), work) : work);
    }

    private static List<Step> step(List<String> words, Runnable work) {
        return words.isEmpty() ? List.of() : List.of(new Step(String.join(", ", words), work, List.of()));
    }

    private Runnable script(List<String> statements) {
        return () -> standby.session().execute(String.join(";\n", statements));
    }

    /** A reader could otherwise keep what it may no longer see, just by reading on. */
    private void despiteReaders(TableName table, Runnable work) {
        Session session = standby.session();
        Optional<DuetException> failure = session.attempt(work);
        if (failure.isEmpty()) {
            return;
        }
        if (failure.get().problem() != Problem.BUSY) {
            throw failure.get();
        }
        // A change of owner locks its sequences too, and on Greenplum 6 its partitions.
        Map<TableName, TableName> parts = new HashMap<>(Map.of(table, table));
        ShapeReader.readLocal(session, List.of(table))
                .values()
                .forEach(shape -> shape.relations().forEach(part -> parts.put(part.name(), table)));
        String own = session.one("select session_user", row -> row.getString(1));
        Blocker.find(session, parts, false).stream()
                .filter(holder ->
                        !(holder.user().equals(own) && holder.application().startsWith("duet")))
                .forEach(reader -> reader.end(session));
        work.run();
    }
}
