-- Skill Registry, schema version 1, for MySQL and MariaDB. Safe to run again.
-- Text is UTF-8 in binary columns: utf8mb4_bin ignores trailing spaces, and the two share no collation that does not.

CREATE TABLE IF NOT EXISTS skill_registry (
    registry_id VARBINARY(192) NOT NULL,
    schema_version INT DEFAULT 1 NOT NULL,
    revision BIGINT NOT NULL,
    stamp INT NOT NULL,
    PRIMARY KEY (registry_id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS skill_state (
    registry_id VARBINARY(192) NOT NULL,
    state_scope VARBINARY(405) NOT NULL,
    skill_name VARBINARY(765) NOT NULL,
    state VARBINARY(48) NOT NULL,
    PRIMARY KEY (registry_id, state_scope, skill_name)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS skill_state_change (
    registry_id VARBINARY(192) NOT NULL,
    revision BIGINT NOT NULL,
    previous_stamp INT NOT NULL,
    state_scope VARBINARY(405) NOT NULL,
    skill_name VARBINARY(765) NOT NULL,
    state VARBINARY(48) NOT NULL,
    actor VARBINARY(765) NOT NULL,
    changed_at BIGINT NOT NULL,
    PRIMARY KEY (registry_id, revision)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS skill_conversation (
    registry_id VARBINARY(192) NOT NULL,
    tenant VARBINARY(384) NOT NULL,
    conversation_key VARBINARY(192) NOT NULL,
    skill_name VARBINARY(765) NOT NULL,
    arguments BLOB NOT NULL,
    by_user BOOLEAN NOT NULL,
    load_order BIGINT NOT NULL,
    used_at BIGINT NOT NULL,
    PRIMARY KEY (registry_id, tenant, conversation_key, skill_name),
    INDEX skill_conversation_used (registry_id, used_at)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
