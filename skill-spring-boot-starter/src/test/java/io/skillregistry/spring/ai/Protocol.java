package io.skillregistry.spring.ai;

import io.skillregistry.spring.ai.ScriptedModel.Call;
import io.skillregistry.spring.ai.ScriptedModel.Sent;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One provider's wire format, and the rules by which that provider refuses a request. */
interface Protocol {

    JsonMapper JSON = JsonMapper.shared();

    /** A request that the provider answers with status 400. */
    final class Refused extends RuntimeException {
        Refused(String message) {
            super(message);
        }
    }

    /** Checks a request against the provider's rules, and reads it. */
    Sent read(JsonNode request);

    /** Returns the body of a reply that makes the calls, or that answers if there are none. */
    String reply(JsonNode request, List<Call> calls, boolean stream);

    static void require(boolean rule, String message) {
        if (!rule) {
            throw new Refused(message);
        }
    }

    /** Returns the text of a string, or of a list of parts. */
    static String text(JsonNode content) {
        StringBuilder text = new StringBuilder(content.isString() ? content.asString() : "");
        content.forEach(part -> text.append(part.path("text").asString("")));
        return text.toString();
    }

    static List<String> names(JsonNode tools) {
        List<String> names = tools.valueStream()
                .map(tool -> (tool.has("function") ? tool.get("function") : tool)
                        .get("name")
                        .asString())
                .toList();
        require(names.stream().distinct().count() == names.size(), "Tool names must be unique.");
        require(names.stream().allMatch(name -> name.matches("[\\w-]{1,64}")), "A tool's name is not valid.");
        return names;
    }
}
