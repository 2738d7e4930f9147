package io.skillregistry.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.agent.LoadedSkills.Conversation;
import io.skillregistry.agent.LoadedSkills.Entry;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MemoryLoadedSkillsTest {

    private final LoadedSkills store = new MemoryLoadedSkills();
    private final Conversation first = new Conversation("", "first");

    @Test
    void aConversationKeepsItsNewestSkillsOnceEach() {
        IntStream.range(0, 40).forEach(i -> store.add(first, new Entry("s" + i, "", false)));
        store.add(first, new Entry("s20", "again", true));

        assertThat(store.list(first))
                .hasSize(LoadedSkills.MAX_PER_CONVERSATION)
                .startsWith(new Entry("s20", "again", true), new Entry("s39", "", false))
                .endsWith(new Entry("s8", "", false));
    }

    @Test
    void theLongestUnusedConversationsAreForgottenAndClearingMakesRoom() {
        Entry large = new Entry("s", "x".repeat((int) MemoryLoadedSkills.CAPACITY * 2 / 5), false);
        Conversation second = new Conversation("", "second");
        Conversation third = new Conversation("", "third");
        store.add(first, large);
        store.add(second, large);
        assertThat(store.list(first)).hasSize(1);

        store.add(third, large);
        assertThat(store.list(second)).isEmpty();

        store.clear(third);
        store.add(second, large);
        assertThat(store.list(first)).hasSize(1);
    }
}
