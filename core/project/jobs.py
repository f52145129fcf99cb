"""The queue of try-ons that are still to be made. A job's row goes when its result is safe."""

from collections.abc import Iterable
from dataclasses import dataclass

from core.project.database import Database

_MOST_STARTS = 3
_KEEPS_CRASHING = f"The studio stopped {_MOST_STARTS} times while making it, perhaps for lack of memory."


@dataclass(frozen=True)
class Job:
    id: int
    model: str  # digests
    garment: str
    worn_with: tuple[str, ...]
    settings: str  # JSON
    problem: str  # why it failed, or empty


@dataclass(frozen=True)
class Tally:
    done: int = 0  # since the queue was last empty
    waiting: int = 0
    failed: int = 0
    paused: bool = False


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, models: Iterable[str], garments: list[str], worn_with: list[str], settings: str) -> None:
        """Every garment on every model. A job that is waiting already stays as it is, and one that failed waits."""
        with self._database.transaction() as database:
            database.execute(
                "UPDATE queue SET done = 0, paused = 0 WHERE NOT EXISTS (SELECT * FROM jobs WHERE problem = '')"
            )
            database.executemany(
                "INSERT INTO jobs (model, garment, worn_with, settings) VALUES (?, ?, ?, ?) "
                "ON CONFLICT (model, garment, worn_with, settings) DO UPDATE SET problem = '', starts = 0",
                ((model, garment, " ".join(worn_with), settings) for model in models for garment in garments),
            )

    def start_next(self, last_model: str) -> Job | None:
        """A model's jobs run together, whenever they were added, so that the work on its photo is done once."""
        self._database.run(
            "UPDATE jobs SET problem = ? WHERE problem = '' AND starts >= ?", _KEEPS_CRASHING, _MOST_STARTS
        )
        jobs = self._where("problem = '' AND model = ? ORDER BY id LIMIT 1", last_model)
        for job in jobs or self._where("+problem = '' ORDER BY id LIMIT 1"):  # + keeps SQLite from sorting them all
            self._database.run("UPDATE jobs SET starts = starts + 1 WHERE id = ?", job.id)
            return job
        return None

    def put_back(self, job: Job) -> None:
        self._database.run("UPDATE jobs SET starts = 0 WHERE id = ?", job.id)

    def finish(self, job: Job) -> None:
        with self._database.transaction() as database:
            finished = database.execute("DELETE FROM jobs WHERE id = ?", (job.id,)).rowcount
            database.execute("UPDATE queue SET done = done + ?", (finished,))

    def fail(self, job: Job, problem: str) -> None:
        self._database.run("UPDATE jobs SET problem = ? WHERE id = ?", problem, job.id)

    def failed(self) -> list[Job]:
        return self._where("problem != '' ORDER BY id")

    def retry(self) -> None:
        self._database.run("UPDATE jobs SET problem = '', starts = 0 WHERE problem != ''")

    def clear(self) -> None:
        with self._database.transaction() as database:
            database.execute("DELETE FROM jobs")
            database.execute("UPDATE queue SET done = 0, paused = 0")

    def set_paused(self, paused: bool) -> None:
        self._database.run("UPDATE queue SET paused = ?", paused)

    def tally(self) -> Tally:
        ((done, waiting, total, paused),) = self._database.run(
            "SELECT done, (SELECT count(*) FROM jobs WHERE problem = ''), (SELECT count(*) FROM jobs), paused "
            "FROM queue"
        )
        return Tally(done, waiting, total - waiting, bool(paused))

    def _where(self, condition: str, *values: str) -> list[Job]:
        query = f"SELECT id, model, garment, worn_with, settings, problem FROM jobs WHERE {condition}"
        return [
            Job(number, model, garment, tuple(worn_with.split()), settings, problem)
            for number, model, garment, worn_with, settings, problem in self._database.run(query, *values)
        ]
