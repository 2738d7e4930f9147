package io.skillregistry.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.openai.errors.OpenAIException;
import io.skillregistry.agent.SkillUsage;
import io.skillregistry.shell.SkillShell;
import io.skillregistry.spring.ai.SkillsAdvisor;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RequestPart;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The chat. The injected builder brings the skills; this class only names the tenant and reads what was used. */
@RestController
class ChatController {

    record Question(
            @Nullable String message,
            @Nullable String conversation,
            @Nullable String tenant) {}

    /** The request is there only if no model answered. The failure is {@code ""} if the text is an answer. */
    record Answer(
            String text,
            boolean modelAnswered,
            @Nullable String request,
            String failure,
            List<SkillUsage.Use> skills) {}

    /** One line of a stream: more text, which may be empty, the commands that have run since the last line, or the end. */
    record Chunk(
            String text, List<String> commands, @Nullable End end) {}

    /** The remembered are the questions and replies, in pairs, that the model will be sent with the next message. */
    record End(
            String failure,
            boolean modelAnswered,
            String sent,
            List<String> offered,
            List<SkillUsage.Use> skills,
            List<SkillUsage.FileRead> filesRead,
            List<String> commands,
            List<MadeFiles.Link> filesMade,
            List<String> attached,
            int remembered) {}

    record Status(int remembered, boolean shell) {}

    private final ChatClient chat;
    private final ChatMemory memory;
    private final MadeFiles madeFiles;
    private final ModelCalls calls;
    private final boolean shell;

    ChatController(
            ChatClient.Builder builder,
            ChatMemory memory,
            MadeFiles madeFiles,
            ModelCalls calls,
            ObjectProvider<SkillShell> shell) {
        this.chat = builder.build();
        this.memory = memory;
        this.madeFiles = madeFiles;
        this.calls = calls;
        this.shell = shell.getIfAvailable() != null;
    }

    /** Chat memory knows no tenants, so the tenant is part of the id. */
    private static String memoryId(@Nullable String tenant, @Nullable String conversation) {
        return URLEncoder.encode(Objects.toString(tenant, ""), UTF_8) + "/"
                + (StringUtils.hasText(conversation) ? conversation : UUID.randomUUID());
    }

    @GetMapping("/api/chat/status")
    Status status(@RequestParam String conversation, @RequestParam @Nullable String tenant) {
        return new Status(memory.get(memoryId(tenant, conversation)).size() / 2, shell);
    }

    @PostMapping("/api/chat")
    Answer chat(@RequestBody Question question) {
        Exchange exchange = new Exchange(question);
        try (ModelCalls.Line line = calls.open()) {
            String text = exchange.add(exchange.request(line).call().chatClientResponse())
                    .text();
            return new Answer(
                    text, calls.hasModel, line.unsent, "", exchange.end("").skills());
        } catch (Reply.Incomplete e) {
            return new Answer(e.text, calls.hasModel, null, String.valueOf(e.getMessage()), List.of());
        } catch (OpenAIException e) {
            throw new ResponseStatusException(HttpStatus.BAD_GATEWAY, calls.explain(e), e);
        }
    }

    @PostMapping(path = "/api/chat/stream", produces = MediaType.APPLICATION_NDJSON_VALUE)
    Flux<Chunk> stream(@RequestPart Question question, @RequestPart @Nullable List<MultipartFile> files)
            throws IOException {
        Exchange exchange = new Exchange(question);
        for (MultipartFile file : requireNonNullElse(files, List.<MultipartFile>of())) {
            exchange.attach(String.valueOf(file.getOriginalFilename()), file.getBytes());
        }
        Flux<Chunk> reply = Flux.using(
                        calls::open, line -> exchange.request(line).stream().chatClientResponse())
                .map(exchange::add)
                .concatWith(Mono.fromSupplier(() -> new Chunk("", List.of(), exchange.end(""))))
                .onErrorResume(e -> Mono.just(new Chunk("", List.of(), exchange.end(calls.explain(e)))));
        // The server learns that a reader has left only when it writes, so it writes even while the model is silent.
        Flux<Chunk> pulse =
                Flux.interval(Duration.ofMillis(500)).onBackpressureDrop().map(tick -> new Chunk("", List.of(), null));
        return reply.mergeWith(pulse).takeUntil(chunk -> chunk.end() != null);
    }

    /**
     * One question and its reply. Spring AI's memory advisor stores a question before it is answered, so a failed one
     * would be sent again with the next. This class stores the two together, and only if there is an answer.
     */
    private final class Exchange {

        private final SentRequest sent = new SentRequest();
        private final Map<String, byte[]> attached = new LinkedHashMap<>();
        private final StringBuilder text = new StringBuilder();
        private final String message;
        private final @Nullable String tenant;
        private final String conversation;
        private Optional<SkillUsage> usage = Optional.empty();

        Exchange(Question question) {
            message = Errors.required(question.message(), "message");
            tenant = question.tenant();
            conversation = memoryId(tenant, question.conversation());
        }

        /** A second file with the same name becomes {@code name-2.csv}. */
        void attach(String name, byte[] content) {
            String free = name;
            for (int copy = 2; attached.putIfAbsent(free, content) != null; copy++) {
                free = name.replaceFirst("(?<=.)(?=(\\.[^.]*)?$)", "-" + copy);
            }
        }

        ChatClient.ChatClientRequestSpec request(ModelCalls.Line line) {
            return chat.prompt()
                    .options(line.options())
                    .messages(memory.get(conversation))
                    .user(message)
                    .advisors(advisors -> {
                        advisors.advisors(sent, new Reply()).param(ChatMemory.CONVERSATION_ID, conversation);
                        if (tenant != null) {
                            advisors.param(SkillsAdvisor.TENANT, tenant);
                        }
                        if (!attached.isEmpty()) {
                            advisors.param(SkillsAdvisor.FILES, attached);
                        }
                    });
        }

        Chunk add(ChatClientResponse response) {
            int told = commands().size();
            usage = SkillsAdvisor.usage(response).or(() -> usage);
            text.append(Reply.textOf(response));
            return new Chunk(
                    Reply.textOf(response), commands().stream().skip(told).toList(), null);
        }

        private List<String> commands() {
            return used(SkillUsage::commands).stream()
                    .map(run -> run.command().text() + " (exit code " + run.exitCode() + ")")
                    .toList();
        }

        private <T> List<T> used(Function<SkillUsage, List<T>> part) {
            return usage.map(part).orElse(List.of());
        }

        End end(String failure) {
            if (failure.isEmpty()) {
                memory.add(conversation, List.of(new UserMessage(message), new AssistantMessage(text.toString())));
            }
            return new End(
                    failure,
                    calls.hasModel,
                    sent.text(),
                    used(SkillUsage::offered),
                    used(SkillUsage::skills),
                    used(SkillUsage::filesRead),
                    commands(),
                    used(madeFiles::offer),
                    List.copyOf(attached.keySet()),
                    memory.get(conversation).size() / 2);
        }
    }
}
