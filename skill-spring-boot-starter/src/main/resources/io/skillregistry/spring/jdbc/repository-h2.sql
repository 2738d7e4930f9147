-- Skill Registry's repository of published versions, format 1, for H2. Safe to run again.
-- It is independent of the tables of states.

CREATE TABLE IF NOT EXISTS skill_repository_log (
    registry_id VARCHAR_CASESENSITIVE(64) NOT NULL,
    entry_number BIGINT NOT NULL,
    entry_hash VARCHAR_CASESENSITIVE(64) NOT NULL,
    content VARBINARY NOT NULL,
    PRIMARY KEY (registry_id, entry_number)
);

CREATE TABLE IF NOT EXISTS skill_repository_file (
    registry_id VARCHAR_CASESENSITIVE(64) NOT NULL,
    file_hash VARCHAR_CASESENSITIVE(64) NOT NULL,
    part_number INT NOT NULL,
    content VARBINARY NOT NULL,
    PRIMARY KEY (registry_id, file_hash, part_number)
);
