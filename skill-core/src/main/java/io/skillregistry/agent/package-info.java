/**
 * What a model is told and may do in one turn: the list of skills, slash commands, the tools, and the skills that a
 * conversation has loaded. It needs no framework. Start at {@link io.skillregistry.agent.SkillAgent}.
 */
@NullMarked
package io.skillregistry.agent;

import org.jspecify.annotations.NullMarked;
