package io.skillregistry.benchmarks;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillState;
import io.skillregistry.spring.ai.SkillsAdvisor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;

/** The sections on how long the index takes to build, and on what chats notice of that. */
record Waiting(Options options, Trees trees, Jvms jvms, Report report) {

    private static final int FRESH_JVMS = 3;

    void chats() throws Exception {
        int many = options.size(10_000);
        report.section(
                "Chats while the index of " + Report.count(many) + " skills is built",
                "A chat is a whole `ChatClient` call to a model that answers at once, with every skill active. Each checks"
                        + " that the list describes the skill that its message asks for. The swap moves a link to a tree"
                        + " in which every skill has changed, while chats follow each other without a pause.");
        List<List<String>> small = new ArrayList<>();
        List<List<String>> large = new ArrayList<>();
        for (int i = 0; i < FRESH_JVMS * options.effort(); i++) {
            small.add(jvms.probeOurs("first-chat", trees.of(100)));
            large.add(jvms.probeOurs("first-chat", trees.of(many)));
        }
        List<List<String>> swap = List.of(jvms.probeOurs("swap", trees.of(many), edited(many)));
        report.targets();
        report.atMostTimes(
                "First chat after start-up", Jvms.figure(large, 0, true), "100 skills", Jvms.figure(small, 0, true), 2);
        report.atMostTimes(
                "Slowest chat during a swap",
                Jvms.figure(swap, 1, true),
                "index build",
                Jvms.figure(swap, 0, true),
                0.1);
    }

    private Path edited(int size) throws IOException, InterruptedException {
        Path original = trees.of(size);
        return trees.kept("edited-" + size, root -> {
            try (Stream<Path> folders = Files.list(original)) {
                for (Path folder : folders.toList()) {
                    Trees.write(
                            root.resolve(original.relativize(folder)).resolve("SKILL.md"),
                            Files.readString(folder.resolve("SKILL.md")) + "\nEdited.\n");
                }
            }
        });
    }

    /** Prints the nanoseconds of the first chat. */
    static void firstChat(Path tree) {
        try (Registry registry = allActive(tree)) {
            System.out.println(new Chats(registry).time(0));
        }
    }

    /** Prints the nanoseconds of the first index build, then those of the slowest chat during a swap. */
    static void swap(Path before, Path after) throws IOException {
        Path link = Files.createSymbolicLink(Ours.newProject().resolve("current"), before);
        try (Registry registry = allActive(link)) {
            long start = System.nanoTime();
            registry.search("", 1);
            System.out.println(System.nanoTime() - start);
            Chats chats = new Chats(registry);
            for (int i = 0; i < 20; i++) {
                chats.time(i);
            }
            Files.delete(link);
            Files.createSymbolicLink(link, after);
            CompletableFuture<Void> indexed = CompletableFuture.runAsync(() -> {
                registry.reload();
                registry.search("", 1);
            });
            long slowest = 0;
            for (int i = 0; !indexed.isDone(); i++) {
                slowest = Math.max(slowest, chats.time(i));
            }
            indexed.join();
            System.out.println(slowest);
        }
    }

    private static Registry allActive(Path tree) {
        return Ours.builder(tree).defaultState(SkillState.ACTIVE).build();
    }

    /** A client, and the model that it talks to. */
    private static final class Chats implements ChatModel {
        private final List<Skill> skills;
        private final ChatClient client;
        private String sent = "";

        Chats(Registry registry) {
            skills = registry.list();
            client = ChatClient.builder(this)
                    .defaultAdvisors(SkillsAdvisor.builder(registry).build())
                    .build();
        }

        long time(int number) {
            Skill wanted = skills.get((skills.size() / 2 + number * 37) % skills.size());
            String message = "Can you help me with " + wanted.name().replace('-', ' ') + "? "
                    + wanted.description()
                            .substring(0, Math.min(80, wanted.description().length()));
            long start = System.nanoTime();
            client.prompt().user(message).call().content();
            long time = System.nanoTime() - start;
            Ours.check(sent.contains("\n- " + wanted.fullName() + ": "), "The list does not fit: " + message);
            return time;
        }

        @Override
        public ChatResponse call(Prompt prompt) {
            sent = prompt.getContents();
            return new ChatResponse(List.of(new Generation(new AssistantMessage("Yes."))));
        }

        @Override
        public ChatOptions getOptions() {
            return ToolCallingChatOptions.builder().build();
        }
    }
}
