"""The light and the dark look, and the choice between them, which is the system's unless the user says otherwise."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QDir, QSettings, Qt
from PySide6.QtGui import QColor, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

import resources
from studio import places

ACCENT = QColor("#2f6fed")
SCHEMES = {"As the System": Qt.ColorScheme.Unknown, "Light": Qt.ColorScheme.Light, "Dark": Qt.ColorScheme.Dark}
_SMALLEST_POINTS = 9.75


@dataclass(frozen=True)
class Colours:
    """resources/theme.qss names them with a $."""

    window: str
    field: str
    stage: str  # behind a photo, and so without a tint
    line: str
    border: str
    hover: str
    text: str
    aside: str
    disabled: str
    link: str
    chosen: str
    warning: str
    accent: str = ACCENT.name()

    def palette(self) -> QPalette:
        palette, role = QPalette(QColor(self.field), QColor(self.window)), QPalette.ColorRole
        inks = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
        for colour, roles in (
            (self.field, (role.Base, role.ToolTipBase)),
            (self.hover, (role.AlternateBase,)),
            (self.stage, (role.Dark,)),
            (self.border, (role.Mid,)),
            (self.text, inks),
            (self.aside, (role.PlaceholderText,)),
            (self.link, (role.Link,)),
            (self.accent, (role.Highlight, role.Accent)),
            ("white", (role.HighlightedText,)),
        ):
            for each in roles:
                palette.setColor(each, QColor(colour))
        for each in inks:
            palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(self.disabled))
        return palette


LIGHT = Colours(
    window="#f8f9fb",
    field="#ffffff",
    stage="#e7e7e7",
    line="#dfe2e7",
    border="#c8cdd5",
    hover="#eceef2",
    text="#1d2229",
    aside="#5c6572",
    disabled="#a4aab4",
    link="#1d57cc",
    chosen="#e1ebfd",
    warning="#fcefd0",
)
DARK = Colours(
    window="#222428",
    field="#2c2f35",
    stage="#151515",
    line="#34373e",
    border="#484c55",
    hover="#34373e",
    text="#e7e9ed",
    aside="#9da5b1",
    disabled="#666c77",
    link="#9cbdff",
    chosen="#283a60",
    warning="#4a3b19",
)


def apply_theme(application: QApplication) -> None:
    _install(application)
    choose_scheme(chosen_scheme())


def chosen_scheme() -> Qt.ColorScheme:
    return Qt.ColorScheme.__members__.get(str(QSettings().value("theme", "")), Qt.ColorScheme.Unknown)


def choose_scheme(scheme: Qt.ColorScheme) -> None:
    QSettings().setValue("theme", scheme.name)
    QApplication.styleHints().setColorScheme(scheme)  # for what the system draws, such as the title bar
    _follow(QApplication.styleHints().colorScheme())


@cache
def _install(application: QApplication) -> None:
    for path in (resources.ROOT / "fonts").glob("*.otf"):
        QFontDatabase.addApplicationFont(str(path))
    font = application.font()
    font.setFamilies(["Inter", font.family()])
    font.setPointSizeF(max(font.pointSizeF(), _SMALLEST_POINTS))
    font.setHintingPreference(font.HintingPreference.PreferVerticalHinting)
    application.setFont(font)
    application.setStyle("Fusion")
    application.setAttribute(Qt.ApplicationAttribute.AA_DontShowIconsInMenus)
    application.setWindowIcon(QIcon(str(places.ICON)))
    QDir.addSearchPath("controls", resources.ROOT / "icons" / "controls")
    application.styleHints().colorSchemeChanged.connect(_follow)


def _follow(of_system: Qt.ColorScheme) -> None:
    scheme = of_system if (chosen := chosen_scheme()) is Qt.ColorScheme.Unknown else chosen
    colours, application = DARK if scheme is Qt.ColorScheme.Dark else LIGHT, QApplication.instance()
    sheet = Template((resources.ROOT / "theme.qss").read_text(encoding="utf-8")).substitute(asdict(colours))
    if isinstance(application, QApplication) and sheet != application.styleSheet():
        application.setPalette(colours.palette())
        application.setStyleSheet(sheet)
