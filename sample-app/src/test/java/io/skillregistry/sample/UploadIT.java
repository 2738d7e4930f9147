package io.skillregistry.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UploadIT {

    private static byte[] zip(String name) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            zip.putNextEntry(new ZipEntry(name + "/SKILL.md"));
            zip.write("---\ndescription: Was uploaded.\n---\nSteps.".getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }

    private static String upload(RunningApp app, byte[] zip) throws Exception {
        List<byte[]> form = List.of(
                "--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.zip\"\r\n\r\n".getBytes(UTF_8),
                zip,
                "\r\n--cut--\r\n".getBytes(UTF_8));
        return HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create(app.url + "/api/versions"))
                                .header("Content-Type", "multipart/form-data; boundary=cut")
                                .POST(HttpRequest.BodyPublishers.ofByteArrays(form))
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .body();
    }

    @Test
    void anUploadIsServedOnceItIsReleased(@TempDir Path dir) throws Exception {
        try (RunningApp app = new RunningApp(dir)) {
            assertThat(upload(app, zip("code-review"))).contains("came with the deployment");
            String pending = upload(app, zip("greeting"));
            assertThat(pending).contains("PENDING");
            assertThat(app.send("/actuator/skills/greeting", null).statusCode()).isEqualTo(404);
            assertThat(app.get("/actuator/skillversions").get("pending")).hasSize(1);
            assertThat(upload(app, app.send("/api/versions/greeting/1", null).body()))
                    .isEqualTo(pending);
            assertThat(app.send("/api/versions/release?number=1", "{}").statusCode())
                    .isEqualTo(404);
            assertThat(new String(
                            app.send("/api/versions/diff?name=greeting&number=1&path=SKILL.md", null)
                                    .body(),
                            UTF_8))
                    .contains("+Steps.");
            app.post("/api/versions/greeting/1/release", "{}");
            assertThat(app.get("/actuator/skills/greeting").toString()).contains("Was uploaded.");
            assertThat(app.send("/api/versions/reject?name=greeting&number=1", "{}")
                            .statusCode())
                    .isEqualTo(409);
            app.post("/api/versions/withdraw?name=greeting", "{}");
            assertThat(app.get("/api/versions").at("/items/0/status").asString())
                    .isEqualTo("RETIRED");
        }
    }
}
