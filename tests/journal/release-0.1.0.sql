-- Written by release 0.1.0, through record_release.py. Never edit this.
BEGIN TRANSACTION;
CREATE TABLE events (id INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT, at REAL, kind TEXT, subject TEXT, lane TEXT, slot TEXT, material TEXT, detail TEXT);
INSERT INTO "events" VALUES(1,'apm:2026-01-01T00:00:00Z',1.79868949707563376434e+09,'appeared','4181376555b99afa','9b6b2f0336b58b60','a59ae87579754c3a','032101d005e98a3b','manager: 1.2 reports Success');
INSERT INTO "events" VALUES(2,'apm:2026-01-01T00:00:00Z',1.79868949707604169844e+09,'appeared','939190f1b853ab45','bcb7950929baf27c','1aa33ec707719e12','eefbaa01acd3a90d','web-agent: 1.3 is on the bus');
INSERT INTO "events" VALUES(3,'apm:2026-01-01T00:00:00Z',1.79868949719127893451e+09,'checked','1.2','','','','1.2: DB_PASSWORD=<made-up secret> sh check.sh exited with 2');
INSERT INTO "events" VALUES(4,'apm:2026-01-01T00:00:00Z',1.79868949728187203403e+09,'approved','4181376555b99afa','9b6b2f0336b58b60','a59ae87579754c3a','032101d005e98a3b','manager: 1.2 reports Success');
INSERT INTO "events" VALUES(5,'apm:2026-01-01T00:00:00Z',1.7986894972836079598e+09,'delivered','4181376555b99afa','9b6b2f0336b58b60','a59ae87579754c3a','032101d005e98a3b','manager: 1.2 reports Success');
INSERT INTO "events" VALUES(6,'apm:2026-01-01T00:00:00Z',1.79868949728471040723e+09,'copied','939190f1b853ab45','bcb7950929baf27c','1aa33ec707719e12','eefbaa01acd3a90d','web-agent: 1.3 is on the bus');
INSERT INTO "events" VALUES(7,'apm:2026-01-01T00:00:00Z',1.79868949728577733038e+09,'dismissed','c69e8a50724fb524','','','','1.2 failing-check: 3 of 4 tests pass with API_TOKEN=<made-up secret> set.');
INSERT INTO "events" VALUES(8,'apm:2026-01-01T00:00:00Z',1.79868949728682374954e+09,'dismissed','f309a008972c5813','','','','1.2 failing-check: 2 of 5 checks pass.');
INSERT INTO "events" VALUES(9,'apm:2026-01-01T00:00:00Z',1.7986894972878241539e+09,'dismissed','6dba66ab75aa28e9','','','','1.2 failing-check: 1 of 6 tests pass.');
INSERT INTO "events" VALUES(10,'apm:2026-01-01T00:00:00Z',1.79868949728891348838e+09,'restored','6dba66ab75aa28e9','','','','1.2 failing-check: 1 of 6 tests pass.');
INSERT INTO "events" VALUES(11,'apm:2026-01-01T00:00:00Z',1.79868949728985309602e+09,'dismissed','a719d2637dc3e02b','','','','1.2 rerun-failed: its output ends: 1 failed: no answer from postgres://app:<made-up secret>@db/test');
INSERT INTO "events" VALUES(12,'apm:2026-01-01T00:00:00Z',1.79868949729085254667e+09,'dismissed','9a9f8139d0ff9dac','','','','1.2 tests-removed: CacheTest.java: @Test');
CREATE TABLE facts (scope TEXT, name TEXT, value TEXT, PRIMARY KEY (scope, name));
INSERT INTO "facts" VALUES('apm:2026-01-01T00:00:00Z','open tasks','{"1.2": ["1.2", "Add the cache", ".apm/tracker.md", "| 1.2 | Active | api-agent | feat/cache |"], "1.3": ["1.3", "List the kites", ".apm/tracker.md", "| 1.3 | Active | web-agent | |"], "2.1": ["2.1", "Ship it", ".apm/tracker.md", "| 2.1 | Waiting: 1.2, 1.3 | web-agent | |"]}');
INSERT INTO "facts" VALUES('','check','"DB_PASSWORD=<made-up secret> sh check.sh"');
INSERT INTO "facts" VALUES('apm:2026-01-01T00:00:00Z','rerun 1.2','{"command": "DB_PASSWORD=<made-up secret> sh check.sh", "status": 2, "last_line": "1 failed: no answer from postgres://app:<made-up secret>@db/test", "log": "b3b4b8de4a558caa"}');
CREATE TABLE versions (id INTEGER PRIMARY KEY, run TEXT, name TEXT, at REAL, hash TEXT, size INTEGER, text TEXT);
INSERT INTO "versions" VALUES(1,'apm:2026-01-01T00:00:00Z','Log 1.1 .apm/memory/stage-01/task-01-01.log.md',1.79868889704452133179e+09,'98bea6a55425f9f6',152,'---
stage: 1
task: 1
agent: api-agent
title: Create the schema
status: Success
---
## Summary
The work is in.

## Validation
12 passed

## Issues
None.
');
INSERT INTO "versions" VALUES(2,'apm:2026-01-01T00:00:00Z','Log 1.2 .apm/memory/stage-01/task-01-02.log.md',1.79868949707550024978e+09,'b3b4b8de4a558caa',242,'---
stage: 1
task: 2
agent: api-agent
title: Add the cache
status: Success
---
## Summary
The work is in.

## Validation
3 of 4 tests pass with API_TOKEN=<made-up secret> set.

2 of 5 checks pass.

1 of 6 tests pass.

## Issues
None.
');
INSERT INTO "versions" VALUES(3,'apm:2026-01-01T00:00:00Z','Report 1.2 .apm/bus/api-agent/report.md',1.79868949707563376434e+09,'63e6b69f82a1b902',74,'---
stage: 1
task: 2
agent: api-agent
status: Success
---
It is finished.
');
INSERT INTO "versions" VALUES(4,'apm:2026-01-01T00:00:00Z','Prompt 1.3 .apm/bus/web-agent/task.md',1.79868949707604169844e+09,'7637f3b2596d7caf',156,'---
stage: 1
task: 3
agent: web-agent
log_path: .apm/memory/stage-01/task-01-03.log.md
---
# Log in with password=<made-up secret>
## Objective
Go.
');
CREATE INDEX versions_by_name ON versions (run, name, id, hash, size);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',12);
COMMIT;
PRAGMA user_version = 1;
