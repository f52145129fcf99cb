"""Sets up .venv on first use, then runs `tryon` with the given arguments. `python3 run.py test` runs every check."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(SCRIPTS / "python")
LOCK = ROOT / "requirements.lock"
PYTHON_VERSIONS = ((3, 11), (3, 12), (3, 13))
TORCH_INDEX = "https://download.pytorch.org/whl/"
TWO_WORKERS = ("--numprocesses=2", "--dist=loadfile")
CHECKS = (("ruff", "check"), ("ruff", "format", "--check"), ("mypy",), ("lint-imports",), ("pytest", *TWO_WORKERS))

# Each library that Qt's wheel leaves to the system, and its Debian and Ubuntu package.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def main(arguments: list[str]) -> int:
    wanted = f"{ROOT}\n{LOCK.read_text(encoding='utf-8')}"  # a moved folder needs a new .venv too
    installed = VENV / "installed.txt"
    if not installed.exists() or installed.read_text(encoding="utf-8") != wanted:
        install_packages()
        installed.write_text(wanted, encoding="utf-8")
    libraries_found = VENV / "qt-libraries-found"
    if not libraries_found.exists() and provide_qt_libraries():
        libraries_found.touch()
    if arguments[:1] == ["test"]:
        return run_checks(arguments[1:])
    command = [str(SCRIPTS / "tryon"), *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    return subprocess.call(command)


def install_packages() -> None:
    if sys.version_info[:2] not in PYTHON_VERSIONS:
        sys.exit(f"Try-On Studio needs Python 3.11, 3.12 or 3.13, and this is {sys.version.split()[0]}.")
    say(f"Setting up {VENV}. This happens once, and takes a few minutes.")
    if subprocess.call([sys.executable, "-m", "venv", "--clear", str(VENV)]):
        sys.exit("Python could not make a virtual environment. On Debian or Ubuntu: sudo apt-get install python3-venv")
    torch = next(line for line in LOCK.read_text(encoding="utf-8").splitlines() if line.startswith("torch=="))
    description, sources = torch_build(sys.platform, has_nvidia_gpu())
    say(f"Installing {torch}, {description}.")
    if not any(pip("--no-deps", torch, *source) for source in sources):
        sys.exit("PyTorch could not be installed: check the internet connection and the free disk space.")
    say(f"Installing the other packages in {LOCK.name}.")
    if not (pip("--requirement", str(LOCK)) and pip("--no-deps", "--editable", str(ROOT))):
        sys.exit("The packages could not be installed: check the internet connection and the free disk space.")


def torch_build(platform: str, nvidia: bool) -> tuple[str, list[list[str]]]:
    """A description, and pip's options for each place to try. PyPI has CUDA builds for Linux only."""
    if platform == "darwin":
        return "for the processor and Apple's GPU", [[]]
    if nvidia:
        return "for the NVIDIA GPU (CUDA, about 3 GB)", [["--index-url", f"{TORCH_INDEX}cu130"], []]
    small_build = [["--retries", "1", "--index-url", f"{TORCH_INDEX}cpu"]] if platform == "linux" else []
    return "for the processor, since there is no NVIDIA GPU", [*small_build, []]


def has_nvidia_gpu() -> bool:
    tool = shutil.which("nvidia-smi")
    return tool is not None and b"GPU " in subprocess.run([tool, "-L"], capture_output=True, check=False).stdout


def provide_qt_libraries() -> bool:
    if sys.platform != "linux":
        return True
    missing = [library for library in QT_LIBRARIES if not can_load(library)]
    if not missing:
        return True
    commands = library_commands(missing)
    as_root = [] if os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "--non-interactive"]
    if commands and shutil.which([*as_root, *commands[0]][0]):
        say(f"Installing libraries that the window needs: {' '.join(commands[-1])}")
        for command in commands:
            subprocess.call([*as_root, *command])
        if all(can_load(library) for library in missing):
            return True
    advice = " && ".join(f"sudo {shlex.join(command)}" for command in commands)
    say(f"The window needs more system libraries. {'Run: ' + advice if advice else 'Install: ' + ' '.join(missing)}")
    return False


def library_commands(libraries: list[str]) -> list[list[str]]:
    if shutil.which("apt-get"):
        return [["apt-get", "update"], ["apt-get", "install", "-y", *(QT_LIBRARIES[name] for name in libraries)]]
    manager = next((name for name in ("dnf", "zypper") if shutil.which(name)), None)
    return [[manager, "install", "-y", *(f"{name}()(64bit)" for name in libraries)]] if manager else []


def can_load(library: str) -> bool:
    import ctypes

    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def run_checks(pytest_arguments: list[str]) -> int:
    failed = []
    for tool, *options in CHECKS:
        say(" ".join([tool, *options]))
        if subprocess.call([str(SCRIPTS / tool), *options, *(pytest_arguments if tool == "pytest" else [])], cwd=ROOT):
            failed.append(tool)
    if failed:
        say(f"Failed: {', '.join(failed)}")
    return 1 if failed else 0


def pip(*arguments: str) -> bool:
    return subprocess.call([PYTHON, "-m", "pip", "install", "--disable-pip-version-check", *arguments]) == 0


def say(message: str) -> None:
    print(f"==> {message}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
