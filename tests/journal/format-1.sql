-- A journal as format 1 stores it. Never edit this: later releases must still open it.
CREATE TABLE events (id INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT, at REAL, kind TEXT, subject TEXT, lane TEXT, slot TEXT, material TEXT, detail TEXT);
CREATE TABLE versions (id INTEGER PRIMARY KEY, run TEXT, name TEXT, at REAL, hash TEXT, size INTEGER, text TEXT);
CREATE INDEX versions_by_name ON versions (run, name, id, hash, size);
CREATE TABLE facts (scope TEXT, name TEXT, value TEXT, PRIMARY KEY (scope, name));
INSERT INTO events VALUES (1, 'apm:x', 5.0, 'dismissed', 'key', '', '', '', '1.2 failing-check');
INSERT INTO versions VALUES (1, 'apm:x', 'Log', 4.0, 'hash', 3, 'old');
INSERT INTO facts VALUES ('', 'check', '"make test"');
PRAGMA user_version = 1;
