package io.skillregistry.benchmarks;

import java.util.Collection;
import java.util.List;
import java.util.Locale;

/** The median and range of some samples, in nanoseconds or in bytes. */
record Figure(double median, double min, double max, boolean isTime) {

    static Figure of(Collection<Double> samples, boolean isTime) {
        double[] sorted =
                samples.stream().mapToDouble(sample -> sample).sorted().toArray();
        int last = sorted.length - 1;
        return new Figure((sorted[last / 2] + sorted[(last + 1) / 2]) / 2, sorted[0], sorted[last], isTime);
    }

    Figure minus(Figure base) {
        return new Figure(median - base.median, min - base.max, max - base.min, isTime);
    }

    @Override
    public String toString() {
        int step = isTime ? (int) Math.min(3, Math.log10(Math.max(1, median)) / 3) : 2;
        double unit = Math.pow(1000, step);
        String text = number(median / unit) + " "
                + (isTime ? List.of("ns", "µs", "ms", "s").get(step) : "MB");
        String low = number(min / unit);
        String high = number(max / unit);
        return low.equals(high) ? text : text + " (" + low + "–" + high + ")";
    }

    private static String number(double value) {
        return String.format(Locale.ROOT, value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
    }
}
