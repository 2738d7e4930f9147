package io.skillregistry.internal.catalog;

import io.skillregistry.internal.content.Unpacker;
import io.skillregistry.internal.parse.ParseLimits;
import io.skillregistry.internal.scan.ScanLimits;

/** What every load of one registry shares. */
public record LoadSettings(ScanLimits scan, ParseLimits parse, Unpacker unpacker) {}
