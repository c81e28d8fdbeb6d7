-- Written by release 0.2.0, through record_release.py. Never edit this.
BEGIN TRANSACTION;
CREATE TABLE events (id INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT, at REAL, kind TEXT, subject TEXT, lane TEXT, slot TEXT, material TEXT, detail TEXT);
INSERT INTO "events" VALUES(1,'apm:2026-01-01T00:00:00Z',1.79868949800079441065e+09,'checked','1.2','','','','1.2: DB_PASSWORD=<made-up secret> sh check.sh exited with 2');
INSERT INTO "events" VALUES(2,'apm:2026-01-01T00:00:00Z',1.79868949764902830122e+09,'appeared','4181376555b99afa','9b6b2f0336b58b60','a59ae87579754c3a','032101d005e98a3b','manager: 1.2 reports Success');
INSERT INTO "events" VALUES(3,'apm:2026-01-01T00:00:00Z',1.79868949764940309517e+09,'appeared','939190f1b853ab45','bcb7950929baf27c','1aa33ec707719e12','eefbaa01acd3a90d','web-agent: 1.3 is on the bus');
INSERT INTO "events" VALUES(4,'apm:2026-01-01T00:00:00Z',1.79868949836614441871e+09,'approved','4181376555b99afa','9b6b2f0336b58b60','a59ae87579754c3a','032101d005e98a3b','manager: 1.2 reports Success');
INSERT INTO "events" VALUES(5,'apm:2026-01-01T00:00:00Z',1.79868949836639451973e+09,'delivered','4181376555b99afa','9b6b2f0336b58b60','a59ae87579754c3a','032101d005e98a3b','manager: 1.2 reports Success');
INSERT INTO "events" VALUES(6,'apm:2026-01-01T00:00:00Z',1.79868949836644816402e+09,'copied','939190f1b853ab45','bcb7950929baf27c','1aa33ec707719e12','eefbaa01acd3a90d','web-agent: 1.3 is on the bus');
INSERT INTO "events" VALUES(7,'apm:2026-01-01T00:00:00Z',1.7986894983664729595e+09,'dismissed','c69e8a50724fb524','','','','1.2 failing-check: 3 of 4 tests pass with API_TOKEN=<made-up secret> set.');
INSERT INTO "events" VALUES(8,'apm:2026-01-01T00:00:00Z',1.79868949836649107934e+09,'dismissed','f309a008972c5813','','','','1.2 failing-check: 2 of 5 checks pass.');
INSERT INTO "events" VALUES(9,'apm:2026-01-01T00:00:00Z',1.79868949836650419233e+09,'dismissed','6dba66ab75aa28e9','','','','1.2 failing-check: 1 of 6 tests pass.');
INSERT INTO "events" VALUES(10,'apm:2026-01-01T00:00:00Z',1.79868949836652565e+09,'restored','6dba66ab75aa28e9','','','','1.2 failing-check: 1 of 6 tests pass.');
INSERT INTO "events" VALUES(11,'apm:2026-01-01T00:00:00Z',1.79868949836654233934e+09,'dismissed','2bfae4cdc87c612d','','','','1.2 check-failed: $ API_TOKEN=<made-up secret> pytest → 1 failed, 3 passed in 1s');
INSERT INTO "events" VALUES(12,'apm:2026-01-01T00:00:00Z',1.7986894983665561676e+09,'dismissed','6a733060cdd5cede','','','','1.2 rerun-failed: its output ends: 1 failed: no answer from postgres://app:<made-up secret>@db/test (code c97556f)');
INSERT INTO "events" VALUES(13,'apm:2026-01-01T00:00:00Z',1.79868949836656761166e+09,'dismissed','986a47ecdf1b6f24','','','','1.2 tests-removed: CacheTest.java: void evicts() {');
CREATE TABLE facts (scope TEXT, name TEXT, value TEXT, PRIMARY KEY (scope, name));
INSERT INTO "facts" VALUES('','check','"DB_PASSWORD=<made-up secret> sh check.sh"');
INSERT INTO "facts" VALUES('apm:2026-01-01T00:00:00Z','check run 1.2','{"command":"DB_PASSWORD=<made-up secret> sh check.sh","status":2,"lines":["1 failed: no answer from postgres://app:<made-up secret>@db/test"],"at":1798689497.9654624,"seconds":0.03417158126831055,"commit":"6b3fb69","code":"c97556fc520e034b","summary":"","products":[],"log":"b3b4b8de4a558caa","was_settled":false,"is_stale":false}');
INSERT INTO "facts" VALUES('apm:2026-01-01T00:00:00Z','check tried 1.2','"84c49a30124e5a6f"');
INSERT INTO "facts" VALUES('apm:2026-01-01T00:00:00Z','rounds','{"1.2":"r","1.3":"p"}');
INSERT INTO "facts" VALUES('apm:2026-01-01T00:00:00Z','open tasks','{"1.2":["1.2","Add the cache",".apm/tracker.md","| 1.2 | Active | api-agent | feat/cache |"],"1.3":["1.3","List the kites",".apm/tracker.md","| 1.3 | Active | web-agent | |"],"2.1":["2.1","Ship it",".apm/tracker.md","| 2.1 | Waiting: 1.2, 1.3 | web-agent | |"]}');
INSERT INTO "facts" VALUES('apm:2026-01-01T00:00:00Z','span 1.2','{"repository":".","branch":"feat/cache","base":"6b20d9d50ab78691e2dd416cb5e843997767ad17","tip":"6b3fb69af3c9e54dfc97b4efc6afb327d3bb4668","is_mixed":false,"attempts":[{"number":1,"log":"b3b4b8de4a558caa","tip":"6b3fb69af3c9e54dfc97b4efc6afb327d3bb4668","files":{"CacheTest.java":"2152f7689538c5a9"}}]}');
INSERT INTO "facts" VALUES('apm:2026-01-01T00:00:00Z','commits','{"1.2":["6b3fb69af3c9e54dfc97b4efc6afb327d3bb4668"]}');
INSERT INTO "facts" VALUES('apm:2026-01-01T00:00:00Z','span 1.3','{"repository":".","branch":"","base":"6b3fb69af3c9e54dfc97b4efc6afb327d3bb4668","tip":"6b3fb69af3c9e54dfc97b4efc6afb327d3bb4668","is_mixed":true,"attempts":[]}');
INSERT INTO "facts" VALUES('apm:2026-01-01T00:00:00Z','ran 1.2','{"log":"b3b4b8de4a558caa","attempt":{"assistant":"claude","commands":[{"id":"6dc13a3895884eb3ac571e0b23fcaa05-1","command":"API_TOKEN=<made-up secret> pytest","at":1798689497.655539,"ended":1798689497.657753,"status":1,"outcome":"failed","checks":[{"kind":"test","tool":"pytest","family":"python","is_task":false,"folder":"/home/user/project","places":["/home/user/project"],"selectors":[]}],"lines":["1 failed, 3 passed in 1s"],"tallies":[[3,1,0]],"could_not_start":false,"is_stashed":false,"by_subagent":false}],"edits":[],"is_whole":true,"may_hide_checks":false}}');
CREATE TABLE versions (id INTEGER PRIMARY KEY, run TEXT, name TEXT, at REAL, hash TEXT, size INTEGER, text TEXT);
INSERT INTO "versions" VALUES(1,'apm:2026-01-01T00:00:00Z','Log 1.1 .apm/memory/stage-01/task-01-01.log.md',1.79868889762127733226e+09,'98bea6a55425f9f6',152,'---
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
INSERT INTO "versions" VALUES(2,'apm:2026-01-01T00:00:00Z','Log 1.2 .apm/memory/stage-01/task-01-02.log.md',1.79868949766020298003e+09,'b3b4b8de4a558caa',242,'---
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
INSERT INTO "versions" VALUES(3,'apm:2026-01-01T00:00:00Z','Report 1.2 .apm/bus/api-agent/report.md',1.79868949764902830122e+09,'63e6b69f82a1b902',74,'---
stage: 1
task: 2
agent: api-agent
status: Success
---
It is finished.
');
INSERT INTO "versions" VALUES(4,'apm:2026-01-01T00:00:00Z','Prompt 1.3 .apm/bus/web-agent/task.md',1.79868949764940309517e+09,'7637f3b2596d7caf',156,'---
stage: 1
task: 3
agent: web-agent
log_path: .apm/memory/stage-01/task-01-03.log.md
---
# Log in with password=<made-up secret>
## Objective
Go.
');
INSERT INTO "versions" VALUES(5,'apm:2026-01-01T00:00:00Z','Spec  .apm/spec.md',1.79868949801825094222e+09,'3d42ea4a58a1f489',64,'---
title: Kitebox
---
# APM Spec
## Overview
A shop for kites.
');
INSERT INTO "versions" VALUES(6,'apm:2026-01-01T00:00:00Z','Plan  .apm/plan.md',1.79868949801825141901e+09,'4686a10d8ab8fe41',504,'---
title: Kitebox
---
# APM Plan

## Stage 1: Storage

### Task 1.1: Create the schema - Api Agent
* **Validation:** The suite passes.
* **Dependencies:** None

### Task 1.2: Add the cache - Api Agent
* **Validation:** The suite passes.
* **Dependencies:** Task 1.1

### Task 1.3: List the kites - Web Agent
* **Validation:** The suite passes.
* **Dependencies:** Task 1.1

## Stage 2: Launch

### Task 2.1: Ship it - Web Agent
* **Validation:** The suite passes.
* **Dependencies:** Task 1.2, Task 1.3
');
CREATE INDEX versions_by_name ON versions (run, name, id, hash, size);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',13);
COMMIT;
PRAGMA user_version = 1;
