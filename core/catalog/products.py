"""Reads a product list: Shopify's, Google's, or a shop's own."""

import re
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from core.errors import StudioError
from core.masks.parts import Category
from core.tables import WORKBOOK_SUFFIXES, Row, read_table

LIST_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)

# The headings that each thing goes by, best first.
_SKU = ("sku", "variant sku", "item sku", "seller sku", "product code", "article number", "item number", "id")
_HANDLE = ("url handle", "handle")
_STYLE = (*_HANDLE, "item group id", "style", "style code", "parent sku", "parent")
_TITLE = ("title", "product title", "product name", "name")
_KIND = ("kind", "type", "product type", "category", "product category", "google product category")
_COLOUR = ("colour", "color", "colourway", "colorway")
_VARIANT_IMAGE = ("variant image url", "variant image")
_IMAGE = (
    "product image url",
    "image src",
    "image link",
    "image url",
    "image",
    "photo",
    "file",
    "file name",
    "filename",
)

_KIND_WORDS = {
    Category.UPPER: "upper|tops?|(t|sweat|over)?shirts?|tees?|blouses?|sweaters?|jumpers?|pullovers?|hoodies?|"
    "cardigans?|jackets?|coats?|blazers?|vests?|polos?|tanks?|knitwear|outerwear",
    Category.LOWER: "lower|bottoms?|trousers?|(sweat)?pants|jeans|shorts|skirts?|leggings|chinos|joggers",
    Category.DRESS: "(sun|shirt)?dress(es)?|gowns?|jumpsuits?",
}
_KIND_PATTERN = re.compile("|".join(rf"(?P<{kind}>\b({words})\b)" for kind, words in _KIND_WORDS.items()), re.I)
_GOOGLE_IDS = {
    **dict.fromkeys(("212", "203", "5598"), Category.UPPER),
    **dict.fromkeys(("204", "207", "1581"), Category.LOWER),
    "2271": Category.DRESS,
}


@dataclass(frozen=True)
class Product:
    """One photo's worth of a list: a garment in one colour, in all its sizes."""

    place: str  # the file and the line, to start a sentence
    skus: tuple[str, ...]  # the first names it
    title: str
    style: str
    category: Category | None
    image: str  # a URL, a path from `folder`, or empty
    folder: Path
    colours: frozenset[str] = frozenset()  # of the rows that share the image, if the list gives any
    is_extra: bool = False  # a further view of a product, which is not missed if it is absent

    @property
    def is_online(self) -> bool:
        return self.image.lower().startswith(("http://", "https://"))

    @property
    def file_name(self) -> str:
        return PurePosixPath(unquote(re.split("[?#]", self.image)[0]) if self.is_online else self.image).name

    @property
    def label(self) -> str:
        return next(iter(self.skus), "") or self.file_name


def read_products(path: Path) -> tuple[list[Product], list[str]]:
    """The products, and a sentence for each row that cannot be used."""
    products, problems = dict[tuple[str, str], Product](), []
    leaders = dict[str, tuple[Row, Product]]()  # in Shopify's lists, a handle's first row carries the product
    for row in read_table(path, _is_header, "a SKU, id, handle or image column beside another product column"):
        if problem := row.problem or _damaged_sku(row):
            problems.append(f"{row.place}: {problem}")
            continue
        for product in _in_row(row, path.parent, leaders):
            key = product.style, product.image or product.label
            known = products.setdefault(key, product)
            if known.is_extra and not product.is_extra:
                products[key] = product
            elif not product.is_extra:
                skus = tuple(dict.fromkeys(known.skus + product.skus))
                products[key] = replace(known, skus=skus, colours=known.colours | product.colours)
    if not products and not problems:
        raise StudioError(f"{path.name} lists no products.")
    return list(products.values()), problems


def category_named(text: str) -> Category | None:
    """The last word that names a kind decides: a shirt dress is a dress, and a dress shirt is a top."""
    kinds = [Category(str(found.lastgroup)) for found in _KIND_PATTERN.finditer(text)]
    return kinds[-1] if kinds else _GOOGLE_IDS.get(text)


def _is_header(headings: set[str]) -> bool:
    has = [not headings.isdisjoint(names) for names in (_SKU, _STYLE, _IMAGE + _VARIANT_IMAGE, _TITLE, _KIND)]
    return any(has[:3]) and sum(has) > 1


def _cell(row: Row, headings: tuple[str, ...]) -> str:
    return next((row.cells[heading] for heading in headings if heading in row.cells), "")


def _colours(row: Row, first: Row) -> frozenset[str]:
    """Shopify names a product's options only in its `first` row."""
    options = (f"option{n} value" for n in "123" if first.cells.get(f"option{n} name", "").casefold() in _COLOUR)
    return frozenset(filter(None, [_cell(row, (*_COLOUR, *options)).casefold()]))


def _damaged_sku(row: Row) -> str:
    sku = _cell(row, _SKU)
    if sku in row.dates or re.fullmatch(r"\d[.,]\d+E\+\d+|\d{4}-\d\d-\d\d 00:00:00", sku, re.I):
        return f"a spreadsheet has turned the SKU into {sku}: format the column as text, and enter it again."
    if "\0" in _cell(row, _IMAGE) + _cell(row, _VARIANT_IMAGE):
        return "the image's name holds a character that no file name can."
    return ""


def _in_row(row: Row, folder: Path, leaders: dict[str, tuple[Row, Product]]) -> list[Product]:
    sku, handle = re.sub("^'0", "0", _cell(row, _SKU)), _cell(row, _HANDLE)  # the mark also keeps the zeros of '007-A
    image, variant_image = (_cell(row, headings).replace("\\", "/") for headings in (_IMAGE, _VARIANT_IMAGE))
    category = next(filter(None, (category_named(row.cells.get(heading, "")) for heading in _KIND)), None)
    skus = (sku,) if sku else ()
    product = Product(
        row.place, skus, _cell(row, _TITLE), _cell(row, _STYLE), category, image, folder, _colours(row, row)
    )
    if not handle:
        return [replace(product, image=variant_image or image)] if sku or image or variant_image else []
    first, leader = leaders.setdefault(handle, (row, replace(product, skus=skus or (handle,))))
    own = replace(leader, place=row.place, skus=skus or leader.skus, image=variant_image or leader.image)
    # A later row's product image is the product's next view, and has nothing to do with that row's variant.
    views = [replace(leader, place=row.place, image=image, is_extra=True)] if image and image != own.image else []
    return [replace(own, colours=_colours(row, first)), *views]
