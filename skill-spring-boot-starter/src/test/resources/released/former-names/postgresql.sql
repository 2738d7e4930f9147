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

INSERT INTO skill_registry VALUES ('default', 1, 5, 10669876);
INSERT INTO skill_state VALUES ('default', 'project', 'folder:b', 'disable');
INSERT INTO skill_state VALUES ('default', 'user', 'p:p:a', 'active');
INSERT INTO skill_state VALUES ('default', 'project', 'clone:c', 'active');
INSERT INTO skill_state VALUES ('default', 'project', 'docs:c', 'enable');
INSERT INTO skill_state VALUES ('default', 'tenant:acme', 'p:p:a', 'disable');
INSERT INTO skill_state_change VALUES ('default', 1, 16102963, 'project', 'folder:b', 'disable', 'Zoë', 1798705388112);
INSERT INTO skill_state_change VALUES ('default', 2, 303674, 'user', 'p:p:a', 'active', 'Zoë', 1798705388148);
INSERT INTO skill_state_change VALUES ('default', 3, 12561083, 'project', 'clone:c', 'active', 'Zoë', 1798705388179);
INSERT INTO skill_state_change VALUES ('default', 4, 4678193, 'project', 'docs:c', 'enable', 'Zoë', 1798705388208);
INSERT INTO skill_state_change VALUES ('default', 5, 8509111, 'tenant:acme', 'p:p:a', 'disable', 'Zoë', 1798705388231);
INSERT INTO skill_conversation VALUES ('default', '', 'c4b6efc83e3e7d707beaee5e9944d4b010f550f9ae75756463f9bda6fd7fcd90', 'p:a', 'it''s "語😀"', true, 1, 1798705388281);
INSERT INTO skill_conversation VALUES ('default', 'acme', '6844bb4b4061b57d6ff6f0d7b717c739e1e485bc67e7c2af336a388163d07a86', 'docs:c', '', false, 1, 1798705388326);
