package io.skillregistry.eval;

import io.skillregistry.eval.EvalReport.Case;
import io.skillregistry.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Writes a report as plain text. What an author or a model wrote is put on one line, so it cannot pose as a result. */
final class ReportText {

    private ReportText() {}

    static String of(EvalReport report, Predicate<Case> shown) {
        List<String> lines = new ArrayList<>();
        lines.add(report.outcome() + " " + Text.oneLine(report.skill() + " " + report.version()) + ", with "
                + (report.model().isEmpty() ? "no model, so only the list was checked" : Text.oneLine(report.model())));
        report.problems().forEach(problem -> lines.add("  " + problem));
        if (report.cases().isEmpty()) {
            if (report.problems().isEmpty()) {
                lines.add("  It has no cases. Add evals/evals.json to its folder.");
            }
            return String.join("\n", lines);
        }
        lines.add("  This skill: " + totals(report));
        report.baseline()
                .ifPresent(baseline ->
                        lines.add((baseline.digest().isEmpty() ? "  With no skill: " : "  Released version: ")
                                + totals(baseline)));
        report.cases().stream().filter(shown).forEach(each -> describe(each, lines));
        return String.join("\n", lines);
    }

    private static String totals(EvalReport report) {
        long passed = report.cases().stream().filter(Case::passed).count();
        long verdicts = report.cases().stream()
                .mapToLong(each -> each.verdicts().size())
                .sum();
        long faults = report.cases().stream().flatMap(ReportText::faults).count();
        String text = passed + " of " + report.cases().size() + " cases passed";
        if (verdicts > 0) {
            text += ", and " + percent(report.assertionPassRate()) + " of " + verdicts + " verdicts";
        }
        if (report.runs() > 0) {
            double seconds = report.time().toMillis() / 1000.0;
            text += String.format(Locale.ROOT, "; %d runs, %d tokens, %.1f s", report.runs(), report.tokens(), seconds);
        }
        return faults == 0 ? text : text + "; " + faults + " runs have no result";
    }

    private static Stream<EvalReport.Fault> faults(Case each) {
        return each.runs().stream().flatMap(run -> run.fault().stream());
    }

    private static void describe(Case each, List<String> lines) {
        lines.add("  " + each.outcome() + " " + each.id() + (each.inherited() ? " (of the released version)" : "")
                + ": " + Text.cutWithNote(Text.oneLine(each.prompt()), 200));
        int runs = each.runs().size();
        String rate = "; trigger rate " + percent(each.triggerRate()) + " (" + runs + " runs)";
        lines.add("    " + (each.shouldTrigger() ? "should load" : "should not load")
                + (each.offered() ? "; offered" : "; not offered")
                + (each.rank() == 0 ? "" : "; rank " + each.rank())
                + (faults(each).count() == runs ? "" : rate));
        each.failures().forEach(failure -> lines.add("    " + Text.oneLine(failure)));
        faults(each).distinct().forEach(fault -> lines.add("    No result (" + fault.kind() + "): " + fault.message()));
    }

    private static String percent(double share) {
        return Math.round(share * 100) + "%";
    }
}
