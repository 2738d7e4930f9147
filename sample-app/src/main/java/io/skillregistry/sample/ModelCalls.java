package io.skillregistry.sample;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.openai.errors.OpenAIInvalidDataException;
import com.openai.errors.OpenAIServiceException;
import io.skillregistry.SkillException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import okhttp3.Call;
import okhttp3.Interceptor;
import okhttp3.MediaType;
import okhttp3.Protocol;
import okhttp3.Response;
import okhttp3.ResponseBody;
import okio.Buffer;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.ai.openai.http.okhttp.OpenAiHttpClientBuilderCustomizer;
import org.springframework.ai.openai.http.okhttp.SpringAiOpenAiHttpClient;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;
import tools.jackson.databind.json.JsonMapper;

/**
 * Sits in the OpenAI client's HTTP calls, for what its options cannot do: limit the model's silence and not the length of
 * its reply, and hang up on a reply that nobody waits for. With no model configured, it answers in the model's place.
 */
@Component
class ModelCalls implements OpenAiHttpClientBuilderCustomizer {

    private static final String HEADER = "X-Sample-Exchange";
    private static final String NO_MODEL = "http://127.0.0.1/no-model";
    private static final String STAND_IN = """
            {"id": "1", "created": 0, "model": "none", "choices": [{"index": 0, "finish_reason": "stop", \
            "%s": {"role": "assistant", "content": "No model answered."}}]}""";

    /** The calls that one message causes. Closing it ends them. */
    final class Line implements AutoCloseable {

        private final String id = UUID.randomUUID().toString();
        private volatile @Nullable Call call;

        /** The exact request that a model would have got, if there is none. */
        volatile @Nullable String unsent;

        /** The client's own timeout is for a whole call, so it would cut a healthy stream. Zero turns it off. */
        OpenAiChatOptions.Builder options() {
            return OpenAiChatOptions.builder().timeout(Duration.ZERO).customHeaders(Map.of(HEADER, id));
        }

        @Override
        public void close() {
            lines.remove(id);
            Optional.ofNullable(call).ifPresent(Call::cancel);
        }
    }

    private final Map<String, Line> lines = new ConcurrentHashMap<>();
    private final Duration patience;
    final boolean hasModel;

    ModelCalls(@Value("${sample.chat-timeout}") Duration patience, @Value("${spring.ai.openai.base-url}") String url) {
        this.patience = patience;
        this.hasModel = !url.equals(NO_MODEL);
    }

    /** The client does not start without a key and an address. */
    static void fillInConnection(ConfigurableApplicationContext context) {
        ConfigurableEnvironment environment = context.getEnvironment();
        Map<String, Object> properties = new HashMap<>();
        boolean hasKey = StringUtils.hasText(environment.getProperty("spring.ai.openai.api-key"));
        if (!hasKey) {
            properties.put("spring.ai.openai.api-key", "none");
        }
        if (!StringUtils.hasText(environment.getProperty("spring.ai.openai.base-url"))) {
            properties.put("spring.ai.openai.base-url", hasKey ? "https://api.openai.com/v1" : NO_MODEL);
            // The stand-in never loads a skill, so it would fail every evaluation.
            properties.put(
                    "skills.eval.use-model", environment.getProperty("skills.eval.use-model", Boolean.class, hasKey));
        }
        environment.getPropertySources().addFirst(new MapPropertySource("model", properties));
    }

    Line open() {
        Line line = new Line();
        lines.put(line.id, line);
        return line;
    }

    /** Says why a request failed, in words for its user. */
    String explain(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof Reply.Incomplete) {
                return String.valueOf(cause.getMessage());
            }
            if (cause instanceof SocketTimeoutException
                    || (cause instanceof OpenAIServiceException answer && answer.statusCode() == 408)) {
                return "The model sent nothing for " + patience.toSeconds() + " seconds.";
            }
            if (cause instanceof OpenAIServiceException answer) {
                return "The model's provider answered " + answer.statusCode() + ". "
                        + String.valueOf(answer.getMessage()).replaceFirst("^\\d+: (null|Unknown)?", "");
            }
            if (cause instanceof ConnectException || cause instanceof UnknownHostException) {
                return "The model cannot be reached: " + cause.getMessage();
            }
        }
        Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
        return (root instanceof IOException || root instanceof OpenAIInvalidDataException)
                        && !(failure instanceof SkillException)
                ? "The model's answer broke off, or could not be read."
                : "The request failed: "
                        + requireNonNullElse(
                                failure.getMessage(), root.getClass().getSimpleName());
    }

    @Override
    public void customize(SpringAiOpenAiHttpClient.Builder client) {
        client.interceptor(this::intercept);
    }

    private Response intercept(Interceptor.Chain chain) throws IOException {
        String id = chain.request().header(HEADER);
        Line line = id == null ? null : lines.get(id);
        if (line != null) {
            line.call = chain.call();
        }
        // Asked after the call is noted, so that a close at this very moment is not missed.
        if (id != null && !lines.containsKey(id)) {
            return answer(chain, 499, "application/json", "{}");
        }
        if (!hasModel) {
            Buffer body = new Buffer();
            requireNonNull(chain.request().body()).writeTo(body);
            String request = body.readUtf8();
            if (line != null) {
                line.unsent = request;
            }
            return JsonMapper.shared().readTree(request).path("stream").asBoolean(false)
                    ? answer(
                            chain,
                            200,
                            "text/event-stream",
                            "data: " + STAND_IN.formatted("delta") + "\n\ndata: [DONE]\n\n")
                    : answer(chain, 200, "application/json", STAND_IN.formatted("message"));
        }
        try {
            return chain.withReadTimeout(Math.toIntExact(patience.toMillis()), TimeUnit.MILLISECONDS)
                    .proceed(chain.request().newBuilder().removeHeader(HEADER).build());
        } catch (SocketTimeoutException e) {
            // The client would try again after an exception, and so multiply the wait.
            return answer(chain, 408, "application/json", "{}");
        }
    }

    private static Response answer(Interceptor.Chain chain, int status, String type, String body) {
        return new Response.Builder()
                .request(chain.request())
                .protocol(Protocol.HTTP_1_1)
                .code(status)
                .message("")
                .header("X-Should-Retry", "false")
                .body(ResponseBody.create(body, MediaType.get(type)))
                .build();
    }
}
