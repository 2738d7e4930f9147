/** Finds the plugins in a root, from the manifests, marketplaces and install records of several agents. */
@NullMarked
package io.skillregistry.internal.plugin;

import org.jspecify.annotations.NullMarked;
