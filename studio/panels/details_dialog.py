"""What a product list would say of a photo, entered by hand."""

from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from core.project.store import Entry, Role
from studio.panels.controls import check_box, paragraph, path_box
from studio.panels.dialogs import FormDialog, answer


async def edit_details(parent: QWidget, entry: Entry) -> dict[str, Any]:
    """The fields of the entry that the user has set; none if they cancel."""
    dialog = FormDialog(parent, "Details", "Save")
    dialog.form.addRow("File", path_box(entry.path))
    dialog.form.addRow("Size", paragraph("{} \N{MULTIPLICATION SIGN} {} pixels".format(*entry.size)))
    texts = {field: QLineEdit(getattr(entry, field)) for field in ("sku", "title", "style")}
    synthetic = check_box("The person is wholly generated", entry.synthetic)
    if entry.role is Role.GARMENT:
        texts["style"].setPlaceholderText("The same for all its colourways")
        for name, box in zip(("SKU", "Title", "Style"), texts.values(), strict=True):
            dialog.form.addRow(name, box)
    else:
        synthetic.setToolTip("Exports then say so, as Amazon asks")
        dialog.form.addRow("", synthetic)
    if not await answer(dialog):
        return {}
    return {field: box.text().strip() for field, box in texts.items()} | {"synthetic": synthetic.isChecked()}
