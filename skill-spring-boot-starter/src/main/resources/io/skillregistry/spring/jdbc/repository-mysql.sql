-- Skill Registry's repository of published versions, format 1, for MySQL and MariaDB. Safe to run again.
-- It is independent of the tables of states.

CREATE TABLE IF NOT EXISTS skill_repository_log (
    registry_id VARBINARY(192) NOT NULL,
    entry_number BIGINT NOT NULL,
    entry_hash VARBINARY(64) NOT NULL,
    content LONGBLOB NOT NULL,
    PRIMARY KEY (registry_id, entry_number)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS skill_repository_file (
    registry_id VARBINARY(192) NOT NULL,
    file_hash VARBINARY(64) NOT NULL,
    part_number INT NOT NULL,
    content LONGBLOB NOT NULL,
    PRIMARY KEY (registry_id, file_hash, part_number)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
