package io.skillregistry.benchmarks;

import java.util.Locale;

/** Prints Markdown, and judges figures against their targets. */
final class Report {

    private final boolean judged;

    Report(boolean judged) {
        this.judged = judged;
    }

    static String count(int number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    void text(String paragraph) {
        System.out.println("\n" + paragraph);
    }

    void section(String title, String method) {
        text("## " + title);
        text(method);
    }

    void table(String... columns) {
        System.out.println();
        row(columns);
        System.out.println("|---".repeat(columns.length) + "|");
    }

    void row(String... cells) {
        System.out.println("| " + String.join(" | ", cells) + " |");
    }

    /** Starts the table whose rows the methods below print. */
    void targets() {
        table("Work", "Figure", "Beside", "Ratio", "Target", "Result");
    }

    void figure(String work, Figure figure) {
        row(work, figure.toString(), "", "", "", "");
    }

    void beside(String work, Figure figure, String other, Figure base) {
        row(work, figure.toString(), other + ": " + base, times(figure.median() / base.median()), "", "");
    }

    void atMost(String work, Figure figure, double limit) {
        Figure target = new Figure(limit, limit, limit, figure.isTime());
        row(work, figure.toString(), "", "", "at most " + target, result(figure.median() <= limit));
    }

    void atMostTimes(String work, Figure figure, String other, Figure base, double limit) {
        double ratio = figure.median() / base.median();
        row(
                work,
                figure.toString(),
                other + ": " + base,
                times(ratio),
                "at most " + times(limit),
                result(ratio <= limit));
    }

    void faster(String work, Figure figure, String other, Figure base, double least) {
        double ratio = base.median() / figure.median();
        row(
                work,
                figure.toString(),
                other + ": " + base,
                times(ratio) + " as fast",
                "at least " + times(least),
                result(ratio >= least));
    }

    private static String times(double ratio) {
        return String.format(Locale.ROOT, "%.2f×", ratio);
    }

    private String result(boolean met) {
        return !judged ? "not judged" : met ? "met" : "**missed**";
    }
}
