package io.skillregistry.spring.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.agent.LoadedSkills;
import io.skillregistry.agent.LoadedSkills.Conversation;
import io.skillregistry.agent.LoadedSkills.Entry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

class JdbcLoadedSkillsTest extends OnEachDatabase {

    private static final Conversation CHAT = new Conversation("acme", "chat");
    private static final Entry PDF = new Entry("pdf", "", false);

    private Instant now = Instant.parse("2026-01-01T00:00:00Z");

    private LoadedSkills replica(DataSource source) {
        return new JdbcLoadedSkills(cluster.database(source), cluster.properties, () -> now);
    }

    private LoadedSkills replica() {
        return replica(cluster.pool());
    }

    @Test
    void anotherReplicaSeesTheNewestFirstAndEachSkillOnce() {
        LoadedSkills one = replica();
        LoadedSkills two = replica();
        Entry git = new Entry("git", "", false);
        Entry again = new Entry("pdf", "it's \"😀\"\n", true);
        one.add(CHAT, PDF);
        two.add(CHAT, git);
        one.add(CHAT, again);
        assertThat(two.list(CHAT)).containsExactly(again, git);

        two.remove(CHAT, "PDF");
        two.remove(CHAT, "git");
        assertThat(one.list(CHAT)).containsExactly(again);
        two.clear(CHAT);
        assertThat(one.list(CHAT)).isEmpty();
    }

    @Test
    void tenantsConversationsAndRegistriesStayApart() {
        List<Conversation> all = List.of(
                CHAT,
                new Conversation("ACME", "chat"),
                new Conversation("acme ", "chat"),
                new Conversation("", "chat"),
                new Conversation("acme", "chat "),
                new Conversation("acme", "\uD800"),
                new Conversation("acme", "?"),
                new Conversation("acme", "x".repeat(100_000)));
        LoadedSkills skills = replica();
        all.forEach(each -> skills.add(each, new Entry("pdf", "" + all.indexOf(each), true)));
        cluster.set("registry-id", "other");
        LoadedSkills other = replica();
        assertThat(other.list(CHAT)).isEmpty();
        other.clear(CHAT);

        all.forEach(each ->
                assertThat(skills.list(each)).extracting(Entry::arguments).containsExactly("" + all.indexOf(each)));
    }

    @Test
    void aConversationKeepsOnlyItsNewestSkills() {
        LoadedSkills skills = replica();
        for (int i = 0; i < 35; i++) {
            skills.add(CHAT, new Entry("s" + i, "", false));
        }

        assertThat(skills.list(CHAT))
                .extracting(Entry::skill)
                .hasSize(32)
                .startsWith("s34")
                .endsWith("s3");
        assertThat(cluster.count("skill_conversation")).isEqualTo(32);
    }

    @Test
    void longArgumentsAreCutAndALongNameIsNotKept() {
        LoadedSkills skills = replica();
        skills.add(CHAT, new Entry("x".repeat(256), "", true));
        skills.add(CHAT, new Entry("pdf", "語".repeat(50_000), true));

        assertThat(skills.list(CHAT)).extracting(Entry::arguments).containsExactly("語".repeat(16_383) + "…");
    }

    @Test
    void theLongestUnusedConversationsGoFirstAndAllGoInTheEnd() {
        cluster.set("conversations.max-entries", 2);
        LoadedSkills skills = replica();
        Conversation idle = new Conversation("acme", "idle");
        skills.add(CHAT, PDF);
        now = now.plusSeconds(100);
        skills.add(idle, PDF);
        now = now.plusSeconds(100);
        assertThat(skills.list(CHAT)).hasSize(1);
        skills.add(new Conversation("acme", "new"), PDF);
        assertThat(skills.list(idle)).isEmpty();
        assertThat(skills.list(CHAT)).hasSize(1);

        now = now.plus(Duration.ofDays(31));
        skills.add(idle, PDF);
        assertThat(cluster.count("skill_conversation")).isOne();
    }

    @Test
    void requestsThatLoadSkillsAtOnceLoseNone() throws Exception {
        LoadedSkills skills = replica();
        for (int round = 0; round < 10; round++) {
            Conversation chat = new Conversation("acme", "c" + round);
            Cluster.together(4, i -> {
                skills.add(chat, PDF);
                skills.add(chat, new Entry("s" + i, "", false));
                return i;
            });

            assertThat(skills.list(chat))
                    .extracting(Entry::skill)
                    .containsExactlyInAnyOrder("pdf", "s0", "s1", "s2", "s3");
        }
    }

    @Test
    void inAnOutageChatsGoOnAndOnlyOneWaitsForTheDatabase() {
        Faulty source = new Faulty(cluster.pool());
        LoadedSkills skills = replica(source);
        skills.add(CHAT, PDF);
        source.down = true;
        source.asked.set(0);

        assertThat(skills.list(CHAT)).isEmpty();
        skills.add(CHAT, new Entry("git", "", false));
        assertThat(skills.list(CHAT)).isEmpty();
        assertThat(source.asked).hasValue(1);

        source.down = false;
        now = now.plusSeconds(5);
        assertThat(skills.list(CHAT)).containsExactly(PDF);
        assertThat(skills.list(CHAT)).containsExactly(PDF);
    }
}
