import re
import tomllib

import pytest

import run


@pytest.mark.parametrize(
    ("platform", "nvidia", "build"), [("linux", True, "cu130"), ("win32", True, "cu130"), ("linux", False, "cpu")]
)
def test_the_torch_build_follows_the_hardware(platform, nvidia, build):
    description, sources = run.torch_build(platform, nvidia)
    assert sources[0][-1].endswith(build)
    assert ("CUDA" in description) == nvidia


def test_the_lock_pins_every_dependency():
    project = tomllib.loads((run.ROOT / "pyproject.toml").read_text())["project"]
    pinned = set(re.findall(r"^([\w-]+)==", run.LOCK.read_text(), re.MULTILINE))
    wanted = project["dependencies"] + project["optional-dependencies"]["test"]
    assert {re.match(r"[\w-]+", name)[0].lower() for name in wanted} <= pinned


def test_without_the_right_to_install_libraries_the_command_is_printed(monkeypatch, capsys):
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr(run, "can_load", lambda library: library != "libxcb-icccm.so.4")
    monkeypatch.setattr("shutil.which", lambda name: name if name == "apt-get" else None)
    monkeypatch.setattr("os.geteuid", lambda: 1000, raising=False)
    assert not run.provide_qt_libraries()
    assert "Run: sudo apt-get update && sudo apt-get install -y libxcb-icccm4\n" in capsys.readouterr().err
