package duet.schedule;

/** A stage's work for one destination. The backup stage serves all of them, and has an empty destination. */
public record Lane(Stage stage, String destination) {
    public static final Lane BACKUP = new Lane(Stage.BACKUP, "");

    @Override
    public String toString() {
        return destination.isEmpty() ? stage.label() : stage.label() + " to " + destination;
    }
}
