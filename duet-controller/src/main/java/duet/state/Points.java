package duet.state;

import duet.archive.host.RestorePoint;

/** Has the status and the metrics follow an archive's restore points. */
public record Points(StateDatabase state) {
    public void note(String archive, RestorePoint point) {
        Subject subject = Topic.INCOMPLETE_POINT.about(archive);
        point.flaw()
                .ifPresentOrElse(
                        flaw -> new Notices(state).post(subject, flaw + ". See: duet archive list --points --json"),
                        () -> {
                            new Notices(state).withdraw(subject);
                            new Readings(state)
                                    .record(
                                            Readings.POINT_AT + archive,
                                            point.at().getEpochSecond());
                        });
    }
}
