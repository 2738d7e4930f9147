package io.skillregistry.publish;

/** How large one upload may be: as a zip, unpacked, and in files. */
record UploadLimits(long zipBytes, long unpackedBytes, int files) {

    static final UploadLimits DEFAULT = new UploadLimits(30 << 20, 30 << 20, 1000);
}
