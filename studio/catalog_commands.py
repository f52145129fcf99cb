"""What the commands that import a catalog and export an image set do."""

import sys
from contextlib import nullcontext
from pathlib import Path

import typer

from core.catalog.importing import Import
from core.catalog.whereabouts import survey
from core.errors import StudioError
from core.export.image_set import Exporter, Options, approved, best_of_each
from core.export.naming import check_template
from core.project.lock import lock_project
from core.project.store import Entry, Project, Role
from studio.console import conclude, parser_for, progress


def import_files(folder: Path, paths: list[Path], role: Role | None, download: bool | None) -> None:
    project = Project(folder)
    lock = lock_project(project)
    entries = {entry.digest: entry for entry in project.entries(with_removed=True)}

    def keep(batch: list[Entry]) -> None:
        project.save_entry(*batch)
        for entry in batch:
            if entry.digest not in entries:
                entries.pop(entry.previous, None)
            entries[entry.digest] = entry

    try:
        job = Import(project.folder, entries, keep, parser_for(project))
        with progress() as report:
            job.add(paths, role, report)
        if job.online and download is None:
            download = sys.stdin.isatty() and typer.confirm(job.download_question)
        if download:
            with progress() as report:
                job.download(report)
    finally:
        lock.release()
    conclude(job.outcome)


def export_set(folder: Path, out: Path, options: Options, everything: bool, with_sheet: bool) -> None:
    """It takes no lock, so a window may have the project open."""
    from studio.contact_sheet import PdfSheet, provide_fonts

    check_template(options.template)
    project = Project.existing(folder)
    results = (best_of_each if everything else approved)(project.results.all())
    if not results:
        advice = "" if everything else ": approve some in the window, or give --all"
        raise StudioError(f"{folder} has no {'' if everything else 'approved '}results{advice}.")
    if with_sheet:
        provide_fonts()
    entries = {entry.digest: entry for entry in project.entries(with_removed=True)}
    with progress() as report, PdfSheet(project.folder.name) if with_sheet else nullcontext() as sheet:
        changes = {}
        for digest, seen in survey(project, entries, report).seen.items():
            entries[seen.digest], changes[digest] = seen.applied_to(entries.pop(digest)), seen.digest
        results = [result.following(changes) for result in results]
        outcome = Exporter(project, entries, parser_for(project)).write_set(results, out, options, sheet, report)
    conclude(outcome)
