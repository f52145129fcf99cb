import configparser
import os
import plistlib
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from core.errors import StudioError
from studio import windowed
from tests.studio.commands import tryon

AWKWARD = '/my "shop\'s" $HOME/Größe/100%\\python'


@pytest.fixture
def applications(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_applications_path", lambda: tmp_path / "applications")
    return tmp_path / "applications"


def test_on_linux_a_desktop_entry_is_added_once_and_removed(applications, monkeypatch, capsys):
    monkeypatch.setattr("platform.system", lambda: "Linux")
    for python in ("/an/earlier/python", AWKWARD):
        monkeypatch.setattr("sys.executable", python)
        assert tryon("launcher") == 0
    (path,) = applications.iterdir()
    entry = configparser.RawConfigParser()
    entry.read(path, encoding="utf-8")
    fields = entry["Desktop Entry"]
    assert fields["Exec"] == r""""/my \\"shop's\\" \\$HOME/Größe/100%%\\\\python" -P -X utf8 -m studio.windowed"""
    with Image.open(fields["Icon"]) as icon:
        assert icon.size == (512, 512)
    assert (tryon("launcher", "--remove"), tryon("launcher", "--remove")) == (0, 0)
    assert not path.exists()
    assert capsys.readouterr().out.splitlines()[-1] == "Try-On Studio is not among your applications."


def test_on_macos_a_bundle_is_added_and_removed(applications, monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    monkeypatch.setattr("sys.executable", AWKWARD)
    assert tryon("launcher") == 0
    contents = applications / "Try-On Studio.app" / "Contents"
    properties = plistlib.loads((contents / "Info.plist").read_bytes())
    script = contents / "MacOS" / properties["CFBundleExecutable"]
    assert os.access(script, os.X_OK)
    assert shlex.split(script.read_text(encoding="utf-8"))[1:3] == ["exec", AWKWARD]
    with Image.open(contents / "Resources" / properties["CFBundleIconFile"]) as icon:
        assert icon.format == "ICNS"
    assert tryon("launcher", "--remove") == 0
    assert not list(applications.iterdir())


def test_a_launcher_that_cannot_be_written_is_named(applications):
    applications.write_bytes(b"a file")
    assert "cannot be written" in tryon("launcher")


@pytest.mark.parametrize(
    ("error", "said"), [(StudioError("It is open already."), "It is open already."), (KeyError(), "studio.log")]
)
def test_without_a_terminal_a_failure_to_start_is_shown(qapp, monkeypatch, error, said):
    def run_studio(_):
        sys.stderr.write("a progress bar")
        raise error

    shown = []
    monkeypatch.setattr(windowed, "run_studio", run_studio)
    monkeypatch.setattr(windowed.QMessageBox, "warning", lambda _, title, text: shown.append(text))
    for stream in ("sys.stdout", "sys.stderr"):
        monkeypatch.setattr(stream, None)
    with pytest.raises(SystemExit):
        windowed.main()
    sys.stderr.close()
    assert said in shown[0]


@pytest.mark.skipif(not Path("/usr/share/i18n/locales/en_US").exists(), reason="the locale cannot be built here")
def test_names_in_any_script_work_in_a_locale_that_is_not_utf8(tmp_path, sample):
    subprocess.run(["localedef", "-i", "en_US", "-f", "ISO-8859-1", tmp_path / "latin"], check=True)
    (tmp_path / "Größe 東京.jpg").write_bytes(sample("breton-top").read_bytes())
    (tmp_path / "list.csv").write_text("sku,image\nÄ1,Größe 東京.jpg\n", encoding="utf-8")
    latin = {name: value for name, value in os.environ.items() if name != "PYTHONUTF8"}
    latin |= {"LOCPATH": str(tmp_path), "LC_ALL": "latin"}
    command = [sys.executable, "-m", "studio", "import", tmp_path / "pröject", tmp_path / "list.csv"]
    assert subprocess.check_output(["locale", "charmap"], env=latin) == b"ISO-8859-1\n"
    ran = subprocess.run(command, env=latin, capture_output=True)
    assert (ran.stderr, ran.stdout.strip()) == (b"", b"Added 1 photo. Matched to a product list: 1.")
