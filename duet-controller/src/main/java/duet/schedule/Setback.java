package duet.schedule;

import duet.model.Problem;

/** A task's failure and what follows from it. The error tells the operator both. */
public record Setback(Problem problem, Verdict verdict, String error) {}
