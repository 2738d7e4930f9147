package io.skillregistry.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.prompt.PromptTags;
import io.skillregistry.internal.text.Text;
import io.skillregistry.shell.Sandbox;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * The files that the application gave a conversation. Which message each came with, and which working folder it went to,
 * is kept beside the loaded skills. So a later turn can repeat each note in its place, and tell if that folder is gone.
 */
final class Attachments {

    private static final int LONGEST_RECORD = 16_000;
    private static final int MAX_MEMORIES = 16;

    /**
     * The files of one message.
     *
     * @param ordinal the number of the user's messages before it
     * @param message a hash of its text
     */
    record Group(int ordinal, String message, String folder, List<String> paths) {}

    /** What is stored, with the id of the working folder that was used last, and the names of the {@link #memories}. */
    record Stored(String folder, List<Group> groups, List<String> memories) {}

    private final BashTool bash;
    private final TurnSkills skills;
    private final Map<String, Callable<InputStream>> files = new ConcurrentSkipListMap<>();
    private final List<Group> groups = new ArrayList<>();
    private final List<String> memories = new ArrayList<>();
    private String lastFolder = "";
    private String loss = "";
    private volatile boolean used;

    /** Whether the record has yet to name this turn's memory. */
    private boolean joins;

    Attachments(BashTool bash, TurnSkills skills) {
        this.bash = bash;
        this.skills = skills;
    }

    void add(String path, Callable<InputStream> content) {
        files.put(path, content);
    }

    void usedFolder() {
        used = true;
        if (bash.session().hasLostFolder()) {
            skills.report.usage.lostWorkingFolder();
        }
    }

    /** Returns the chat memories whose turns have used a conversation's working folder, or been told of its files. */
    static List<String> memories(ConversationRecord record) {
        return stored(record).map(Stored::memories).orElse(List.of());
    }

    private static Optional<Stored> stored(ConversationRecord record) {
        try {
            return record.files().map(json -> JsonMapper.shared().readValue(json, Stored.class));
        } catch (JacksonException e) {
            SkillAgent.LOG.log(System.Logger.Level.WARNING, "The record of a conversation's files cannot be read.", e);
            return Optional.empty();
        }
    }

    /** Takes up the earlier turns' files, and puts this turn's in the working folder. */
    synchronized void begin(List<Message> messages, int latest, String memory) {
        TurnReport.logFailure(
                "The record of a conversation's files",
                () -> stored(skills.conversation).ifPresent(this::resume));
        if (!memories.contains(memory)) {
            joins = !memories.isEmpty();
            memories.add(memory);
        }
        files.forEach((path, content) -> {
            try (InputStream in = content.call()) {
                bash.session().put(path, in);
            } catch (RuntimeException e) {
                throw e;
            } catch (Exception e) {
                throw new IllegalStateException("Cannot put " + Text.quote(path) + " in the working folder", e);
            }
        });
        if (!files.isEmpty()) {
            usedFolder();
            String hash = latest < 0 ? "" : hash(messages.get(latest));
            groups.add(new Group(userMessages(messages, latest).size(), hash, folder(), List.copyOf(files.keySet())));
        }
    }

    private void resume(Stored stored) {
        memories.addAll(stored.memories());
        groups.addAll(stored.groups());
        lastFolder = stored.folder();
        String now = folder();
        Set<String> missing = new TreeSet<>();
        groups.stream().filter(group -> !group.folder().equals(now)).forEach(group -> missing.addAll(group.paths()));
        groups.stream()
                .filter(group -> group.folder().equals(now))
                .forEach(group -> group.paths().forEach(missing::remove));
        missing.removeAll(files.keySet());
        if (!lastFolder.equals(now)) {
            skills.report.usage.lostWorkingFolder();
            loss = "The working folder of earlier turns is gone, with the files that commands made there. ";
        }
        if (!missing.isEmpty()) {
            loss += "These files are no longer there. If you need one, ask the user to send it again:" + list(missing);
        }
    }

    /** A folder that cannot be reached just now is not taken for lost. */
    private String folder() {
        try {
            return bash.session().folderId();
        } catch (IOException e) {
            SkillAgent.LOG.log(System.Logger.Level.WARNING, "Cannot look for a working folder. " + e.getMessage());
            return lastFolder;
        }
    }

    /** Returns what tells the model of the files, by the index of the message that gets it. */
    synchronized Map<Integer, String> notes(List<Message> messages, int latest) {
        Map<Integer, String> notes = new TreeMap<>();
        List<Integer> earlier = userMessages(messages, latest);
        for (int i = 0; i < groups.size(); i++) {
            Group group = groups.get(i);
            boolean isNew = i == groups.size() - 1 && !files.isEmpty();
            int index = isNew ? latest : messageOf(group, messages, earlier).orElse(latest);
            notes.merge(
                    index,
                    "These files came with the message, for a skill's commands to use:" + list(group.paths()),
                    Attachments::join);
        }
        if (!loss.isEmpty()) {
            notes.merge(latest, loss.strip(), Attachments::join);
        }
        notes.replaceAll((index, note) -> PromptTags.escape(note));
        // A request that has opted out of skills has none in its view.
        return notes.isEmpty() || !bash.isAvailable() || skills.view.list().isEmpty() ? Map.of() : notes;
    }

    /** Returns the index of the message that files came with, or of the oldest if a window has dropped that one. */
    private static Optional<Integer> messageOf(Group group, List<Message> messages, List<Integer> earlier) {
        Stream<Integer> likeliestFirst =
                Stream.concat(earlier.stream().skip(group.ordinal()).limit(1), earlier.stream());
        return likeliestFirst
                .filter(index -> hash(messages.get(index)).equals(group.message()))
                .findFirst()
                .or(() -> earlier.stream().findFirst());
    }

    synchronized void commit() {
        if (used || joins) {
            List<Group> kept = new ArrayList<>(groups);
            String json = json(kept);
            while (json.length() > LONGEST_RECORD) {
                kept.remove(0);
                json = json(kept);
            }
            skills.conversation.setFiles(json);
        }
    }

    private String json(List<Group> kept) {
        List<String> newest = memories.subList(Math.max(0, memories.size() - MAX_MEMORIES), memories.size());
        return JsonMapper.shared().writeValueAsString(new Stored(folder(), kept, newest));
    }

    private static List<Integer> userMessages(List<Message> messages, int before) {
        return IntStream.range(0, before)
                .filter(index -> messages.get(index).role() == Message.Role.USER)
                .boxed()
                .toList();
    }

    private static String hash(Message message) {
        return ContentDigest.sha256(message.text().getBytes(UTF_8)).substring(0, 8);
    }

    private static String list(Collection<String> paths) {
        return paths.stream()
                .map(path -> "\n- " + Sandbox.WORK + "/" + Text.oneLine(path))
                .collect(joining());
    }

    private static String join(String first, String second) {
        return first + "\n" + second;
    }
}
