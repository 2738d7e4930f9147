package io.skillregistry.spring.publish;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.unit.DataSize;

/** The {@code skills.limits.upload.*} properties. Read once, at start-up, which a value out of range fails. */
@ConfigurationProperties("skills.limits.upload")
public class SkillsUploadProperties {

    /** Largest zip that may be published. */
    private DataSize size = DataSize.ofMegabytes(30);

    /** Most that the files of one upload may hold together. */
    private DataSize unpackedSize = DataSize.ofMegabytes(30);

    /** Most files in one upload. */
    private int files = 1000;

    public DataSize getSize() {
        return size;
    }

    public void setSize(DataSize size) {
        this.size = size;
    }

    public DataSize getUnpackedSize() {
        return unpackedSize;
    }

    public void setUnpackedSize(DataSize unpackedSize) {
        this.unpackedSize = unpackedSize;
    }

    public int getFiles() {
        return files;
    }

    public void setFiles(int files) {
        this.files = files;
    }
}
