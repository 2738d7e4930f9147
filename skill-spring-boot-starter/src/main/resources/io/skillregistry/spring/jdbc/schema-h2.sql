-- Skill Registry, schema version 1, for H2. Safe to run again.
-- Text compares exactly even with IGNORECASE=TRUE.

CREATE TABLE IF NOT EXISTS skill_registry (
    registry_id VARCHAR_CASESENSITIVE(64) NOT NULL,
    schema_version INT DEFAULT 1 NOT NULL,
    revision BIGINT NOT NULL,
    stamp INT NOT NULL,
    PRIMARY KEY (registry_id)
);

CREATE TABLE IF NOT EXISTS skill_state (
    registry_id VARCHAR_CASESENSITIVE(64) NOT NULL,
    state_scope VARCHAR_CASESENSITIVE(135) NOT NULL,
    skill_name VARCHAR_CASESENSITIVE(255) NOT NULL,
    state VARCHAR_CASESENSITIVE(16) NOT NULL,
    PRIMARY KEY (registry_id, state_scope, skill_name)
);

CREATE TABLE IF NOT EXISTS skill_state_change (
    registry_id VARCHAR_CASESENSITIVE(64) NOT NULL,
    revision BIGINT NOT NULL,
    previous_stamp INT NOT NULL,
    state_scope VARCHAR_CASESENSITIVE(135) NOT NULL,
    skill_name VARCHAR_CASESENSITIVE(255) NOT NULL,
    state VARCHAR_CASESENSITIVE(16) NOT NULL,
    actor VARCHAR_CASESENSITIVE(255) NOT NULL,
    changed_at BIGINT NOT NULL,
    PRIMARY KEY (registry_id, revision)
);

CREATE TABLE IF NOT EXISTS skill_conversation (
    registry_id VARCHAR_CASESENSITIVE(64) NOT NULL,
    tenant VARCHAR_CASESENSITIVE(128) NOT NULL,
    conversation_key VARCHAR_CASESENSITIVE(64) NOT NULL,
    skill_name VARCHAR_CASESENSITIVE(255) NOT NULL,
    arguments VARCHAR(16384) NOT NULL,
    by_user BOOLEAN NOT NULL,
    load_order BIGINT NOT NULL,
    used_at BIGINT NOT NULL,
    PRIMARY KEY (registry_id, tenant, conversation_key, skill_name)
);

CREATE INDEX IF NOT EXISTS skill_conversation_used ON skill_conversation (registry_id, used_at);
