"""The tables of each project format. A new project goes through the same steps as an old one."""

from core.errors import StudioError
from core.project.database import Database

_FORMAT_1 = """
CREATE TABLE photos (digest TEXT PRIMARY KEY, path TEXT NOT NULL, role TEXT NOT NULL, category TEXT);
CREATE TABLE placements (
    model TEXT, garment TEXT, category TEXT, placement TEXT NOT NULL, PRIMARY KEY (model, garment, category)
);
CREATE TABLE poses (model TEXT PRIMARY KEY, joints TEXT NOT NULL);
CREATE TABLE results (
    id TEXT PRIMARY KEY, model TEXT NOT NULL, garment TEXT NOT NULL, name TEXT NOT NULL, settings TEXT NOT NULL,
    edits TEXT NOT NULL, flag TEXT NOT NULL, made TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE TABLE approvals (digest TEXT, layer TEXT, PRIMARY KEY (digest, layer));
CREATE TABLE kept_on (digest TEXT PRIMARY KEY);
CREATE TABLE selection (role TEXT PRIMARY KEY, digest TEXT NOT NULL);
"""
_FORMAT_2 = """
ALTER TABLE photos ADD nearby TEXT NOT NULL DEFAULT '';
ALTER TABLE photos ADD sku TEXT NOT NULL DEFAULT '';
ALTER TABLE photos ADD title TEXT NOT NULL DEFAULT '';
ALTER TABLE photos ADD style TEXT NOT NULL DEFAULT '';
ALTER TABLE photos ADD synthetic INTEGER NOT NULL DEFAULT 0;
ALTER TABLE photos ADD width INTEGER NOT NULL DEFAULT 0;
ALTER TABLE photos ADD height INTEGER NOT NULL DEFAULT 0;
ALTER TABLE photos ADD stamp TEXT NOT NULL DEFAULT '';
ALTER TABLE photos ADD previous TEXT NOT NULL DEFAULT '';
ALTER TABLE photos ADD removed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE results ADD sources TEXT NOT NULL DEFAULT '';
ALTER TABLE results ADD others TEXT NOT NULL DEFAULT '';
ALTER TABLE results ADD verdict TEXT NOT NULL DEFAULT '';
ALTER TABLE results ADD removed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE results ADD touched TEXT NOT NULL DEFAULT '';
UPDATE results SET sources = model || ' ' || garment;
CREATE TABLE recipes (id TEXT PRIMARY KEY, key TEXT NOT NULL, recipe TEXT NOT NULL);
CREATE TABLE touch_ups (id TEXT PRIMARY KEY, strokes TEXT NOT NULL);
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT NOT NULL, garment TEXT NOT NULL, worn_with TEXT NOT NULL,
    settings TEXT NOT NULL, starts INTEGER NOT NULL DEFAULT 0, problem TEXT NOT NULL DEFAULT '',
    UNIQUE (model, garment, worn_with, settings)
);
CREATE TABLE queue (paused INTEGER NOT NULL, done INTEGER NOT NULL);
INSERT INTO queue VALUES (0, 0);
CREATE TABLE findings (digest TEXT PRIMARY KEY, parser TEXT NOT NULL, kind TEXT NOT NULL, confidences BLOB NOT NULL);
CREATE INDEX recipes_by_key ON recipes (key);
CREATE INDEX jobs_by_model ON jobs (problem, model);
CREATE INDEX placements_by_garment ON placements (garment);
"""
_STEPS = (_FORMAT_1, _FORMAT_2)
FORMAT = len(_STEPS)


def bring_up_to_date(database: Database) -> None:
    """All at once or not at all. A newer format is refused untouched."""
    with database.transaction() as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise StudioError(f"{database.path.parent} was saved by a newer Try-On Studio: update to open it.")
        if version < FORMAT:
            connection.executescript(f"BEGIN; {''.join(_STEPS[version:])} PRAGMA user_version = {FORMAT}; COMMIT;")
