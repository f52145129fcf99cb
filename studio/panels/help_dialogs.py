"""The list of keys, and what the program is."""

from PySide6.QtWidgets import QFormLayout, QWidget

from studio.panels.controls import label, row
from studio.panels.dialogs import FormDialog, answer, message_box

KEYS = (
    {
        "Get around": {
            "Next step": "Ctrl+Right",
            "Choose photos": "0",
            "Correct model, garment": "1 2",
            "Place, review": "3 4",
            "Previous, next photo": "A D",
            "Next, previous panel": "F6 Shift+F6",
            "Search": "Ctrl+F",
            "Undo, redo": "Ctrl+Z Ctrl+Y",
            "Cancel": "Esc",
        },
        "On the photo": {
            "Zoom": "Ctrl++ Ctrl+-",
            "Fit, actual size": "Ctrl+0 Ctrl+1",
            "Hold to pan": "Space",
            "Hold to see the original": "Tab",
            "Move the pointer": "Arrows",
            "Click, or hold to drag": "M",
        },
    },
    {
        "Correct": {
            "Brush, erase": "B E",
            "Fill, polygon, select": "F P S",
            "Swap add and subtract": "X",
            "Size or tolerance": "[ ]",
            "Finish a shape": "Enter",
            "Take back a click": "Backspace",
            "Approve the mask": "K",
            "Find doubtful masks": "Ctrl+D",
        },
        "Place": {
            "Corners, joints, pins": "C J N",
            "Next handle": "H",
            "Nudge it": "Arrows",
            "Tuck in, wear over": "T O",
        },
    },
    {
        "Run and review": {
            "Run": "Ctrl+Enter",
            "Queue": "Ctrl+Shift+Enter",
            "Approve, reject, undecide": "K R U",
            "Before and after": "W",
            "Grid": "G",
            "Brush in the original": "Shift+O",
            "Brush in the draft": "Shift+D",
        },
        "Files": {
            "Add a folder, a list": "Ctrl+I Ctrl+L",
            "Paste a photo": "Ctrl+V",
            "Remove": "Del",
            "Export this result": "Ctrl+E",
            "Export all": "Ctrl+Shift+E",
            "Export an image set": "Ctrl+Shift+S",
        },
    },
)


async def show_keys(parent: QWidget) -> None:
    dialog = FormDialog(parent, "Keyboard shortcuts")
    for sections in KEYS:
        form = QFormLayout(verticalSpacing=4, horizontalSpacing=12)
        for title, meanings in sections.items():
            form.addRow(label(title, "section"))
            for meaning, keys in meanings.items():
                form.addRow(label(meaning, "meaning"), row(None, *(label(key, "key") for key in keys.split())))
        dialog.columns.addLayout(form)
    await answer(dialog)


async def show_about(parent: QWidget) -> None:
    details = (
        "Dresses your model photos in your garment photos. Your photos never leave this computer.\n\n"
        "Made with Qt, PyTorch, the Lucide icons and the Inter typeface."
    )
    dialog = message_box(parent, "About", "Try-On Studio", details, "shirt")
    dialog.addButton("Close", dialog.ButtonRole.RejectRole)
    await answer(dialog)
