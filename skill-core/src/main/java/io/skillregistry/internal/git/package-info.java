/** Fetches a git repository with JGit, and serves the files of its commits. Not API. */
@NullMarked
package io.skillregistry.internal.git;

import org.jspecify.annotations.NullMarked;
