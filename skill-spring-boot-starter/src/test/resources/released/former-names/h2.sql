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

INSERT INTO skill_registry VALUES ('default', 1, 5, 14544383);
INSERT INTO skill_state VALUES ('default', 'project', 'folder:b', 'disable');
INSERT INTO skill_state VALUES ('default', 'user', 'p:p:a', 'active');
INSERT INTO skill_state VALUES ('default', 'project', 'clone:c', 'active');
INSERT INTO skill_state VALUES ('default', 'project', 'docs:c', 'enable');
INSERT INTO skill_state VALUES ('default', 'tenant:acme', 'p:p:a', 'disable');
INSERT INTO skill_state_change VALUES ('default', 1, 7307002, 'project', 'folder:b', 'disable', 'Zoë', 1798705387228);
INSERT INTO skill_state_change VALUES ('default', 2, 5026195, 'user', 'p:p:a', 'active', 'Zoë', 1798705387294);
INSERT INTO skill_state_change VALUES ('default', 3, 13393570, 'project', 'clone:c', 'active', 'Zoë', 1798705387317);
INSERT INTO skill_state_change VALUES ('default', 4, 16162352, 'project', 'docs:c', 'enable', 'Zoë', 1798705387334);
INSERT INTO skill_state_change VALUES ('default', 5, 2392556, 'tenant:acme', 'p:p:a', 'disable', 'Zoë', 1798705387341);
INSERT INTO skill_conversation VALUES ('default', '', 'c4b6efc83e3e7d707beaee5e9944d4b010f550f9ae75756463f9bda6fd7fcd90', 'p:a', 'it''s "語😀"', true, 1, 1798705387403);
INSERT INTO skill_conversation VALUES ('default', 'acme', '6844bb4b4061b57d6ff6f0d7b717c739e1e485bc67e7c2af336a388163d07a86', 'docs:c', '', false, 1, 1798705387429);
