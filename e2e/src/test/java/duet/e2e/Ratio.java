package duet.e2e;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Rounds of a time and its baseline, summed up by their medians. */
final class Ratio {
    private final List<Double> times = new ArrayList<>();
    private final List<Double> baselines = new ArrayList<>();
    private final List<Double> ratios = new ArrayList<>();

    void add(double time, double baseline) {
        times.add(time);
        baselines.add(baseline);
        ratios.add(time / baseline);
    }

    @Override
    public String toString() {
        return "%.2f (%.2f s against %.2f s; %d rounds, from %.2f to %.2f)"
                .formatted(
                        BenchSite.median(ratios),
                        BenchSite.median(times),
                        BenchSite.median(baselines),
                        ratios.size(),
                        Collections.min(ratios),
                        Collections.max(ratios));
    }
}
