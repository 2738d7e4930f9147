-- Skill Registry's repository of published versions, format 1, for PostgreSQL. Safe to run again.
-- It is independent of the tables of states.

CREATE TABLE IF NOT EXISTS skill_repository_log (
    registry_id VARCHAR(64) COLLATE "C" NOT NULL,
    entry_number BIGINT NOT NULL,
    entry_hash VARCHAR(64) COLLATE "C" NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (registry_id, entry_number)
);

CREATE TABLE IF NOT EXISTS skill_repository_file (
    registry_id VARCHAR(64) COLLATE "C" NOT NULL,
    file_hash VARCHAR(64) COLLATE "C" NOT NULL,
    part_number INT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (registry_id, file_hash, part_number)
);
