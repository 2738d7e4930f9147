package io.skillregistry.internal.upload;

/** What is known of a file without its bytes, which are kept under their SHA-256. */
public record FileInfo(String sha256, long size, boolean executable) {}
