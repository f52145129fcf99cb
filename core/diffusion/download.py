"""Downloads a backbone, in a way that can be stopped and taken up again. The Hub's own client starts a file afresh."""

import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from core.diffusion.sources import INDEX_FILE, download_folder
from core.errors import Cancelled, DiskError, StudioError
from core.files import file_digest
from core.hub import reporting_bar
from core.progress import Report

_PARTS = ("unet", "vae", "scheduler", "tokenizer", "tokenizer_2", "text_encoder", "text_encoder_2", "image_encoder")
_WEIGHT_ENDINGS = (".fp16.safetensors", ".safetensors", ".bin")  # the best first
_MEGABYTE = 1_000_000


@dataclass(frozen=True)
class RemoteFile:
    name: str
    size: int
    sha256: str | None  # the Hub gives it for large files


@dataclass(frozen=True)
class Download:
    repository: str
    revision: str
    licence: str
    files: tuple[RemoteFile, ...]  # the index comes last, so a folder that has it is whole

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    def __str__(self) -> str:
        return f"{self.repository} is {self.size / 1e9:.1f} GB, under the licence {self.licence}."


def plan_download(repository: str) -> Download:
    """Asks the Hub what there is, and picks one copy of each network that the engines use."""
    from huggingface_hub import model_info

    try:
        info = model_info(repository, files_metadata=True, timeout=20)
    except Exception as error:  # the Hub's client and its transport share no error type
        raise StudioError(f"{repository} could not be looked up: check its name and the connection.") from error
    remote = {
        each.rfilename: RemoteFile(each.rfilename, each.size or 0, each.lfs.sha256 if each.lfs else None)
        for each in info.siblings or ()
    }
    names = []
    for part in _PARTS:
        own = [path for path in map(PurePosixPath, remote) if str(path.parent) == part and "\\" not in path.name]
        names += [str(path) for path in own if path.suffix in (".json", ".txt")]
        for ending in _WEIGHT_ENDINGS:
            if weights := [str(path) for path in own if "." + path.name.partition(".")[2] == ending]:
                names += weights
                break
    if INDEX_FILE not in remote or not any(name.startswith("unet/diffusion") for name in names):
        raise StudioError(f"{repository} is not a Stable Diffusion model in diffusers' format.")
    licence = info.card_data and info.card_data.get("license")
    return Download(
        repository, info.sha or "main", licence or "not stated", tuple(remote[name] for name in [*names, INDEX_FILE])
    )


def download(plan: Download, report: Report) -> None:
    from huggingface_hub import hf_hub_url
    from huggingface_hub.file_download import http_get
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    folder, done = download_folder(plan.repository), 0

    def show(before: int, count: int) -> None:
        now, total = (before + count) // _MEGABYTE, plan.size // _MEGABYTE
        report(f"Downloading {plan.repository}: {now:,} of {total:,} MB", now, total)

    try:
        folder.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(folder).free < plan.size - sum(path.stat().st_size for path in folder.rglob("*")):
            raise DiskError(
                f"{plan.repository} needs {plan.size / 1e9:.1f} GB, and the disk that holds {folder} has less."
            )
        for file in plan.files:
            path = folder / file.name
            if not path.exists():
                path.parent.mkdir(exist_ok=True)
                part = path.with_name(f"{path.name}.{plan.revision[:12]}.part")
                with part.open("ab") as out:
                    if out.tell() < file.size:
                        url, bar = (
                            hf_hub_url(plan.repository, file.name, revision=plan.revision),
                            reporting_bar(partial(show, done)),
                        )
                        http_get(
                            url,
                            out,
                            resume_size=out.tell(),
                            headers=build_hf_headers(),
                            expected_size=file.size,
                            tqdm_class=bar,
                        )
                _keep_if_whole(part, path, file)
            done += file.size
    except (Cancelled, StudioError):
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or "check the connection"
        raise StudioError(
            f"{plan.repository} could not be downloaded: {cause}. Trying again goes on from here."
        ) from error


def _keep_if_whole(part: Path, path: Path, file: RemoteFile) -> None:
    if part.stat().st_size != file.size or (file.sha256 and file_digest(part) != file.sha256):
        part.unlink()
        raise StudioError(f"{file.name} arrived damaged: try the download again.")
    part.replace(path)
