-- Skill Registry, schema version 1, for PostgreSQL. Safe to run again.
-- The "C" collation compares bytes.

CREATE TABLE IF NOT EXISTS skill_registry (
    registry_id VARCHAR(64) COLLATE "C" NOT NULL,
    schema_version INT DEFAULT 1 NOT NULL,
    revision BIGINT NOT NULL,
    stamp INT NOT NULL,
    PRIMARY KEY (registry_id)
);

CREATE TABLE IF NOT EXISTS skill_state (
    registry_id VARCHAR(64) COLLATE "C" NOT NULL,
    state_scope VARCHAR(135) COLLATE "C" NOT NULL,
    skill_name VARCHAR(255) COLLATE "C" NOT NULL,
    state VARCHAR(16) COLLATE "C" NOT NULL,
    PRIMARY KEY (registry_id, state_scope, skill_name)
);

CREATE TABLE IF NOT EXISTS skill_state_change (
    registry_id VARCHAR(64) COLLATE "C" NOT NULL,
    revision BIGINT NOT NULL,
    previous_stamp INT NOT NULL,
    state_scope VARCHAR(135) COLLATE "C" NOT NULL,
    skill_name VARCHAR(255) COLLATE "C" NOT NULL,
    state VARCHAR(16) COLLATE "C" NOT NULL,
    actor VARCHAR(255) COLLATE "C" NOT NULL,
    changed_at BIGINT NOT NULL,
    PRIMARY KEY (registry_id, revision)
);

CREATE TABLE IF NOT EXISTS skill_conversation (
    registry_id VARCHAR(64) COLLATE "C" NOT NULL,
    tenant VARCHAR(128) COLLATE "C" NOT NULL,
    conversation_key VARCHAR(64) COLLATE "C" NOT NULL,
    skill_name VARCHAR(255) COLLATE "C" NOT NULL,
    arguments VARCHAR(16384) NOT NULL,
    by_user BOOLEAN NOT NULL,
    load_order BIGINT NOT NULL,
    used_at BIGINT NOT NULL,
    PRIMARY KEY (registry_id, tenant, conversation_key, skill_name)
);

CREATE INDEX IF NOT EXISTS skill_conversation_used ON skill_conversation (registry_id, used_at);
