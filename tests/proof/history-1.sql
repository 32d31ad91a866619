CREATE TABLE verdicts (id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL, window TEXT, entry TEXT, ran TEXT);
CREATE TABLE sources (id TEXT PRIMARY KEY, file TEXT, lines TEXT, runnable TEXT, at REAL);
CREATE TABLE pictures (verdict INTEGER PRIMARY KEY, jpeg BLOB);
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT);
INSERT INTO verdicts VALUES (1, 1798761600.0, 'p1 7',
  '{"action": "a", "claim": "c", "says": "Save.", "page": "/", "verified": "yes", "wrote": {"note": {"insert": 1}}, "is_measured": true}',
  '{"s1":[[2],[],[1]]}');
INSERT INTO sources VALUES ('s1', '"app.py"', '[11, 22]', '[1, 2]', 1798761600.0);
PRAGMA user_version = 1;
