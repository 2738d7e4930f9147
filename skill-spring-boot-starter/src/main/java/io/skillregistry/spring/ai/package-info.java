/**
 * Brings skills to Spring AI's {@code ChatClient}. A request passes these advisors, and its response comes back through them:
 *
 * <ol>
 *   <li>{@link io.skillregistry.spring.ai.SkillsAdvisor} finds the tenant and the views, starts the turn, and adds the
 *       next two of ours to the chain. On the way back it commits the turn.
 *   <li>{@code MemoryGuard} refuses another tenant's conversation.
 *   <li>Spring AI's chat memory adds the history.
 *   <li>Spring AI's tool loop repeats the next step for as long as the model calls tools. It runs ours through {@code TurnTools}.
 *   <li>{@code PromptAdvisor} adds the list and the loaded skills, chooses the tools to offer, and calls the model.
 * </ol>
 *
 * <p>{@code ToolManagerProxy} and {@code PausedTurn} take over where a tool waits for a person's confirmation.
 */
@NullMarked
package io.skillregistry.spring.ai;

import org.jspecify.annotations.NullMarked;
