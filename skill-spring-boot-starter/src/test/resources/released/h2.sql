-- A database that release 0.1.0 wrote, as dumped by H2's SCRIPT without its session settings. Never change it.
CREATE MEMORY TABLE "PUBLIC"."SKILL_REGISTRY"(
    "REGISTRY_ID" CHARACTER VARYING(64) NOT NULL,
    "SCHEMA_VERSION" INTEGER DEFAULT 1 NOT NULL,
    "REVISION" BIGINT NOT NULL,
    "STAMP" INTEGER NOT NULL
);
ALTER TABLE "PUBLIC"."SKILL_REGISTRY" ADD CONSTRAINT "PUBLIC"."CONSTRAINT_1" PRIMARY KEY("REGISTRY_ID");
INSERT INTO "PUBLIC"."SKILL_REGISTRY" VALUES('default', 1, 17, 940855);
INSERT INTO "PUBLIC"."SKILL_REGISTRY" VALUES('other', 1, 1, 6154083);
CREATE MEMORY TABLE "PUBLIC"."SKILL_STATE"(
    "REGISTRY_ID" CHARACTER VARYING(64) NOT NULL,
    "STATE_SCOPE" CHARACTER VARYING(135) NOT NULL,
    "SKILL_NAME" CHARACTER VARYING(255) NOT NULL,
    "STATE" CHARACTER VARYING(16) NOT NULL
);
ALTER TABLE "PUBLIC"."SKILL_STATE" ADD CONSTRAINT "PUBLIC"."CONSTRAINT_5" PRIMARY KEY("REGISTRY_ID", "STATE_SCOPE", "SKILL_NAME");
INSERT INTO "PUBLIC"."SKILL_STATE" VALUES('default', 'user', 'pdf', 'active');
INSERT INTO "PUBLIC"."SKILL_STATE" VALUES('default', 'user', U&'R\00e9sum\00e9 \+01f600''; --', 'disable');
INSERT INTO "PUBLIC"."SKILL_STATE" VALUES('default', 'project', 'legacy', 'disable');
INSERT INTO "PUBLIC"."SKILL_STATE" VALUES('default', 'project', 'git:commit', 'active');
INSERT INTO "PUBLIC"."SKILL_STATE" VALUES('default', 'project', 'PDF', 'enable');
INSERT INTO "PUBLIC"."SKILL_STATE" VALUES('default', 'project', 'say "hi" \ <b>', 'active');
INSERT INTO "PUBLIC"."SKILL_STATE" VALUES('default', 'project', U&'\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e', 'disable');
INSERT INTO "PUBLIC"."SKILL_STATE" VALUES('default', 'tenant:acme', 'git:commit', 'disable');
INSERT INTO "PUBLIC"."SKILL_STATE" VALUES('default', 'tenant:acme', U&'R\00e9sum\00e9 \+01f600''; --', 'active');
INSERT INTO "PUBLIC"."SKILL_STATE" VALUES('default', 'tenant:ACME', 'pdf', 'disable');
INSERT INTO "PUBLIC"."SKILL_STATE" VALUES('default', 'tenant:acme ', 'pdf', 'enable');
INSERT INTO "PUBLIC"."SKILL_STATE" VALUES('default', U&'tenant:../\79df\6237 "\+01f600"', 'PDF', 'active');
INSERT INTO "PUBLIC"."SKILL_STATE" VALUES('default', 'tenant:xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx', 'PDF', 'disable');
INSERT INTO "PUBLIC"."SKILL_STATE" VALUES('other', 'project', 'pdf', 'disable');
CREATE MEMORY TABLE "PUBLIC"."SKILL_STATE_CHANGE"(
    "REGISTRY_ID" CHARACTER VARYING(64) NOT NULL,
    "REVISION" BIGINT NOT NULL,
    "PREVIOUS_STAMP" INTEGER NOT NULL,
    "STATE_SCOPE" CHARACTER VARYING(135) NOT NULL,
    "SKILL_NAME" CHARACTER VARYING(255) NOT NULL,
    "STATE" CHARACTER VARYING(16) NOT NULL,
    "ACTOR" CHARACTER VARYING(255) NOT NULL,
    "CHANGED_AT" BIGINT NOT NULL
);
ALTER TABLE "PUBLIC"."SKILL_STATE_CHANGE" ADD CONSTRAINT "PUBLIC"."CONSTRAINT_B" PRIMARY KEY("REGISTRY_ID", "REVISION");
INSERT INTO "PUBLIC"."SKILL_STATE_CHANGE" VALUES('default', 1, 111804, 'user', 'pdf', 'active', U&'Zo\00eb', 1798271234895);
INSERT INTO "PUBLIC"."SKILL_STATE_CHANGE" VALUES('default', 2, 9963670, 'user', U&'R\00e9sum\00e9 \+01f600''; --', 'disable', U&'Zo\00eb', 1798271234912);
INSERT INTO "PUBLIC"."SKILL_STATE_CHANGE" VALUES('default', 3, 5234772, 'project', 'legacy', 'disable', U&'Zo\00eb', 1798271234931);
INSERT INTO "PUBLIC"."SKILL_STATE_CHANGE" VALUES('default', 4, 7311745, 'project', 'git:commit', 'active', U&'Zo\00eb', 1798271234945);
INSERT INTO "PUBLIC"."SKILL_STATE_CHANGE" VALUES('default', 5, 3808870, 'project', 'PDF', 'enable', U&'Zo\00eb', 1798271234952);
INSERT INTO "PUBLIC"."SKILL_STATE_CHANGE" VALUES('default', 6, 16278265, 'project', 'say "hi" \ <b>', 'active', U&'Zo\00eb', 1798271234959);
INSERT INTO "PUBLIC"."SKILL_STATE_CHANGE" VALUES('default', 7, 12955301, 'project', U&'\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e\8a9e', 'disable', U&'Zo\00eb', 1798271234966);
INSERT INTO "PUBLIC"."SKILL_STATE_CHANGE" VALUES('default', 8, 5039699, 'project', 'pdf', 'disable', U&'Zo\00eb', 1798271234972);
INSERT INTO "PUBLIC"."SKILL_STATE_CHANGE" VALUES('default', 9, 11304955, 'project', 'pdf', 'cleared', U&'Zo\00eb', 1798271234978);
INSERT INTO "PUBLIC"."SKILL_STATE_CHANGE" VALUES('default', 10, 5885183, 'tenant:acme', 'git:commit', 'disable', U&'Zo\00eb', 1798271234984);
INSERT INTO "PUBLIC"."SKILL_STATE_CHANGE" VALUES('default', 11, 8050726, 'tenant:acme', U&'R\00e9sum\00e9 \+01f600''; --', 'active', U&'Zo\00eb', 1798271234992);
INSERT INTO "PUBLIC"."SKILL_STATE_CHANGE" VALUES('default', 12, 6551640, 'tenant:ACME', 'pdf', 'disable', U&'Zo\00eb', 1798271235000);
INSERT INTO "PUBLIC"."SKILL_STATE_CHANGE" VALUES('default', 13, 9845694, 'tenant:acme ', 'pdf', 'enable', U&'Zo\00eb', 1798271235006);
INSERT INTO "PUBLIC"."SKILL_STATE_CHANGE" VALUES('default', 14, 10520382, U&'tenant:../\79df\6237 "\+01f600"', 'PDF', 'active', U&'Zo\00eb', 1798271235012);
INSERT INTO "PUBLIC"."SKILL_STATE_CHANGE" VALUES('default', 15, 14914290, 'tenant:xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx', 'PDF', 'disable', U&'Zo\00eb', 1798271235017);
INSERT INTO "PUBLIC"."SKILL_STATE_CHANGE" VALUES('default', 16, 623314, 'tenant:emptied', 'pdf', 'disable', U&'Zo\00eb', 1798271235023);
INSERT INTO "PUBLIC"."SKILL_STATE_CHANGE" VALUES('default', 17, 12005631, 'tenant:emptied', 'pdf', 'cleared', U&'Zo\00eb', 1798271235029);
INSERT INTO "PUBLIC"."SKILL_STATE_CHANGE" VALUES('other', 1, 3505524, 'project', 'pdf', 'disable', U&'Zo\00eb', 1798271235093);
CREATE MEMORY TABLE "PUBLIC"."SKILL_CONVERSATION"(
    "REGISTRY_ID" CHARACTER VARYING(64) NOT NULL,
    "TENANT" CHARACTER VARYING(128) NOT NULL,
    "CONVERSATION_KEY" CHARACTER VARYING(64) NOT NULL,
    "SKILL_NAME" CHARACTER VARYING(255) NOT NULL,
    "ARGUMENTS" CHARACTER VARYING(16384) NOT NULL,
    "BY_USER" BOOLEAN NOT NULL,
    "LOAD_ORDER" BIGINT NOT NULL,
    "USED_AT" BIGINT NOT NULL
);
ALTER TABLE "PUBLIC"."SKILL_CONVERSATION" ADD CONSTRAINT "PUBLIC"."CONSTRAINT_A" PRIMARY KEY("REGISTRY_ID", "TENANT", "CONVERSATION_KEY", "SKILL_NAME");
INSERT INTO "PUBLIC"."SKILL_CONVERSATION" VALUES('default', '', '6e8bc708bc62b2d06777abf38b654fa9227967246832379bc2345668b8d1bc07', 'pdf', '', FALSE, 1, 1798271235071);
INSERT INTO "PUBLIC"."SKILL_CONVERSATION" VALUES('default', '', '6e8bc708bc62b2d06777abf38b654fa9227967246832379bc2345668b8d1bc07', 'git:commit', U&'it''s "\8a9e\+01f600"', TRUE, 2, 1798271235071);
INSERT INTO "PUBLIC"."SKILL_CONVERSATION" VALUES('default', 'acme', '02a419111db6e66ca013d67cbea81f9d8cad411d527a2aa52738e39a0524104c', U&'R\00e9sum\00e9 \+01f600''; --', 'for acme', TRUE, 1, 1798271235078);
CREATE INDEX "PUBLIC"."SKILL_CONVERSATION_USED" ON "PUBLIC"."SKILL_CONVERSATION"("REGISTRY_ID" NULLS FIRST, "USED_AT" NULLS FIRST);
