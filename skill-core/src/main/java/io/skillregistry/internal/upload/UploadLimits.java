package io.skillregistry.internal.upload;

/** How large one upload may be: as a zip, unpacked, and in files. */
public record UploadLimits(long zipBytes, long unpackedBytes, int files) {

    public static final UploadLimits DEFAULT = new UploadLimits(30 << 20, 30 << 20, 1000);
}
