-- A database that release 0.1.0 wrote, as dumped by pg_dump without its session settings. Never change it.
CREATE TABLE skill_conversation (
    registry_id character varying(64) NOT NULL COLLATE pg_catalog."C",
    tenant character varying(128) NOT NULL COLLATE pg_catalog."C",
    conversation_key character varying(64) NOT NULL COLLATE pg_catalog."C",
    skill_name character varying(255) NOT NULL COLLATE pg_catalog."C",
    arguments character varying(16384) NOT NULL,
    by_user boolean NOT NULL,
    load_order bigint NOT NULL,
    used_at bigint NOT NULL
);
CREATE TABLE skill_registry (
    registry_id character varying(64) NOT NULL COLLATE pg_catalog."C",
    schema_version integer DEFAULT 1 NOT NULL,
    revision bigint NOT NULL,
    stamp integer NOT NULL
);
CREATE TABLE skill_state (
    registry_id character varying(64) NOT NULL COLLATE pg_catalog."C",
    state_scope character varying(135) NOT NULL COLLATE pg_catalog."C",
    skill_name character varying(255) NOT NULL COLLATE pg_catalog."C",
    state character varying(16) NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE skill_state_change (
    registry_id character varying(64) NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL,
    previous_stamp integer NOT NULL,
    state_scope character varying(135) NOT NULL COLLATE pg_catalog."C",
    skill_name character varying(255) NOT NULL COLLATE pg_catalog."C",
    state character varying(16) NOT NULL COLLATE pg_catalog."C",
    actor character varying(255) NOT NULL COLLATE pg_catalog."C",
    changed_at bigint NOT NULL
);
INSERT INTO skill_conversation VALUES ('default', '', '6e8bc708bc62b2d06777abf38b654fa9227967246832379bc2345668b8d1bc07', 'pdf', '', false, 1, 1798271235895);
INSERT INTO skill_conversation VALUES ('default', '', '6e8bc708bc62b2d06777abf38b654fa9227967246832379bc2345668b8d1bc07', 'git:commit', 'it''s "語😀"', true, 2, 1798271235895);
INSERT INTO skill_conversation VALUES ('default', 'acme', '02a419111db6e66ca013d67cbea81f9d8cad411d527a2aa52738e39a0524104c', 'Résumé 😀''; --', 'for acme', true, 1, 1798271235916);
INSERT INTO skill_registry VALUES ('default', 1, 17, 9569315);
INSERT INTO skill_registry VALUES ('other', 1, 1, 8136663);
INSERT INTO skill_state VALUES ('default', 'user', 'pdf', 'active');
INSERT INTO skill_state VALUES ('default', 'user', 'Résumé 😀''; --', 'disable');
INSERT INTO skill_state VALUES ('default', 'project', 'legacy', 'disable');
INSERT INTO skill_state VALUES ('default', 'project', 'git:commit', 'active');
INSERT INTO skill_state VALUES ('default', 'project', 'PDF', 'enable');
INSERT INTO skill_state VALUES ('default', 'project', 'say "hi" \ <b>', 'active');
INSERT INTO skill_state VALUES ('default', 'project', '語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語', 'disable');
INSERT INTO skill_state VALUES ('default', 'tenant:acme', 'git:commit', 'disable');
INSERT INTO skill_state VALUES ('default', 'tenant:acme', 'Résumé 😀''; --', 'active');
INSERT INTO skill_state VALUES ('default', 'tenant:ACME', 'pdf', 'disable');
INSERT INTO skill_state VALUES ('default', 'tenant:acme ', 'pdf', 'enable');
INSERT INTO skill_state VALUES ('default', 'tenant:../租户 "😀"', 'PDF', 'active');
INSERT INTO skill_state VALUES ('default', 'tenant:xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx', 'PDF', 'disable');
INSERT INTO skill_state VALUES ('other', 'project', 'pdf', 'disable');
INSERT INTO skill_state_change VALUES ('default', 1, 12299126, 'user', 'pdf', 'active', 'Zoë', 1798271235523);
INSERT INTO skill_state_change VALUES ('default', 2, 1554697, 'user', 'Résumé 😀''; --', 'disable', 'Zoë', 1798271235548);
INSERT INTO skill_state_change VALUES ('default', 3, 13025686, 'project', 'legacy', 'disable', 'Zoë', 1798271235574);
INSERT INTO skill_state_change VALUES ('default', 4, 4483240, 'project', 'git:commit', 'active', 'Zoë', 1798271235590);
INSERT INTO skill_state_change VALUES ('default', 5, 16719326, 'project', 'PDF', 'enable', 'Zoë', 1798271235606);
INSERT INTO skill_state_change VALUES ('default', 6, 12119132, 'project', 'say "hi" \ <b>', 'active', 'Zoë', 1798271235623);
INSERT INTO skill_state_change VALUES ('default', 7, 16768082, 'project', '語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語', 'disable', 'Zoë', 1798271235642);
INSERT INTO skill_state_change VALUES ('default', 8, 11548300, 'project', 'pdf', 'disable', 'Zoë', 1798271235664);
INSERT INTO skill_state_change VALUES ('default', 9, 8336075, 'project', 'pdf', 'cleared', 'Zoë', 1798271235684);
INSERT INTO skill_state_change VALUES ('default', 10, 5190743, 'tenant:acme', 'git:commit', 'disable', 'Zoë', 1798271235703);
INSERT INTO skill_state_change VALUES ('default', 11, 16003449, 'tenant:acme', 'Résumé 😀''; --', 'active', 'Zoë', 1798271235719);
INSERT INTO skill_state_change VALUES ('default', 12, 5910463, 'tenant:ACME', 'pdf', 'disable', 'Zoë', 1798271235735);
INSERT INTO skill_state_change VALUES ('default', 13, 10588609, 'tenant:acme ', 'pdf', 'enable', 'Zoë', 1798271235752);
INSERT INTO skill_state_change VALUES ('default', 14, 3075, 'tenant:../租户 "😀"', 'PDF', 'active', 'Zoë', 1798271235777);
INSERT INTO skill_state_change VALUES ('default', 15, 13959784, 'tenant:xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx', 'PDF', 'disable', 'Zoë', 1798271235798);
INSERT INTO skill_state_change VALUES ('default', 16, 8938008, 'tenant:emptied', 'pdf', 'disable', 'Zoë', 1798271235824);
INSERT INTO skill_state_change VALUES ('default', 17, 6437678, 'tenant:emptied', 'pdf', 'cleared', 'Zoë', 1798271235842);
INSERT INTO skill_state_change VALUES ('other', 1, 8668455, 'project', 'pdf', 'disable', 'Zoë', 1798271235963);
ALTER TABLE ONLY skill_conversation
    ADD CONSTRAINT skill_conversation_pkey PRIMARY KEY (registry_id, tenant, conversation_key, skill_name);
ALTER TABLE ONLY skill_registry
    ADD CONSTRAINT skill_registry_pkey PRIMARY KEY (registry_id);
ALTER TABLE ONLY skill_state_change
    ADD CONSTRAINT skill_state_change_pkey PRIMARY KEY (registry_id, revision);
ALTER TABLE ONLY skill_state
    ADD CONSTRAINT skill_state_pkey PRIMARY KEY (registry_id, state_scope, skill_name);
CREATE INDEX skill_conversation_used ON skill_conversation USING btree (registry_id, used_at);
