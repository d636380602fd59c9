package duet.model;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Asks several at once, of whom some may be dead or silent. */
public final class Opinions {
    private Opinions() {}

    /** The answers that come no later than {@code grace} after the first. Without any, throws what {@code failure} makes of the errors. */
    public static <S, T> List<T> of(
            Collection<S> asked,
            Function<S, T> question,
            Duration grace,
            Function<List<DuetException>, DuetException> failure) {
        List<CompletableFuture<T>> answers = asked.stream()
                .map(one -> Threads.supply("ask", () -> question.apply(one)))
                .toList();
        CompletableFuture<Boolean> enough = CompletableFuture.allOf(answers.toArray(CompletableFuture[]::new))
                .handle((all, thrown) -> true);
        answers.forEach(answer ->
                answer.thenRun(() -> enough.completeOnTimeout(true, grace.toMillis(), TimeUnit.MILLISECONDS)));
        Threads.await(enough);
        List<T> given = answers.stream()
                .filter(answer -> answer.isDone() && !answer.isCompletedExceptionally())
                .map(CompletableFuture::join)
                .toList();
        if (given.isEmpty()) {
            throw failure.apply(answers.stream()
                    .map(answer -> answer.handle((value, thrown) -> DuetException.from(thrown))
                            .join())
                    .toList());
        }
        return given;
    }
}
