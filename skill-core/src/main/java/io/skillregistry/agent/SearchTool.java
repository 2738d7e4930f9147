package io.skillregistry.agent;

import static java.util.stream.Collectors.joining;

import io.skillregistry.Skill;
import io.skillregistry.internal.prompt.PromptTags;
import io.skillregistry.internal.prompt.Section;
import io.skillregistry.internal.registry.LiveView;
import io.skillregistry.internal.search.Search;
import java.util.List;

/** The {@code SearchSkills} tool, which finds the skills that did not fit into the list. */
record SearchTool(TurnSkills skills) implements BuiltInTool {

    static final Tool DEFINITION =
            new Tool(Tool.SEARCH, "Finds the skills that fit a task, those left out of the list included.", """
            {"type":"object","properties":{\
            "query":{"type":"string","description":"Keywords, or the task in plain words."}},\
            "required":["query"]}""");

    private static final int MATCHES = 10;

    @Override
    public Tool definition() {
        return DEFINITION;
    }

    @Override
    public String step() {
        return "search";
    }

    @Override
    public boolean isOffered() {
        return skills.loadable().exceedsBudget() && Search.isAvailable();
    }

    @Override
    public Answer run(ToolArguments arguments, TurnReport.Facts facts) {
        String query = arguments.required("query");
        if (!Search.isAvailable()) {
            throw new Mistake("Search is not available. Load a skill by its name with the Skill tool.");
        }
        List<Skill> found = LiveView.searchForChat(skills.loadable(), query, MATCHES);
        facts.add("matches", String.valueOf(found.size()));
        if (found.isEmpty()) {
            return new Answer("No skill matches. Try other words, or go on without one.", found);
        }
        skills.report.usage.offered(found.stream().map(Skill::fullName).toList());
        String lines = found.stream()
                .map(skill -> "\n- " + skill.fullName() + ": " + Section.cut(skill.description()))
                .collect(joining());
        return new Answer(PromptTags.escape("Best matches first. Load one with the Skill tool." + lines), found);
    }

    /** An earlier result may describe skills that have since been switched off. */
    @Override
    public boolean resend(ToolArguments arguments, String result) {
        return false;
    }
}
