"""Matches a list's products to photos: by the image's path or name, and then by SKU."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from core.catalog.products import Product
from core.files import folded, safe_stem


@dataclass
class Matches:
    of_photo: dict[Path, Product] = field(default_factory=dict)  # each product's first SKU is the photo's
    online: list[Product] = field(default_factory=list)  # with no photo here, but a URL
    problems: list[str] = field(default_factory=list)


def local_path(product: Product) -> Path | None:
    """Where the list says that the image is, if it gives a path."""
    return (
        None
        if product.is_online or not product.image
        else Path(os.path.normpath(product.folder.absolute() / product.image))
    )


def match(products: list[Product], photos: Iterable[Path]) -> Matches:
    matches, found, ambiguous = Matches(), set[Product](), set[Product]()
    left = dict.fromkeys(photos)

    def give(path: Path, product: Product, sku: str = "") -> None:
        matches.of_photo[path] = replace(product, skus=(sku, *product.skus)) if sku else product
        found.add(product)
        del left[path]

    def by_name(name_of_product: Callable[[Product], str], name_of_photo: Callable[[Path], str]) -> None:
        named, photos_named = defaultdict(list), defaultdict(list)
        for product in products:
            if product.image and product not in found:
                named[folded(name_of_product(product))].append(product)
        for path in left:
            photos_named[folded(name_of_photo(path))].append(path)
        for name, (product, *rivals) in named.items():
            if len(paths := photos_named.get(name, [])) == 1 and not rivals:
                give(paths[0], product, _with_zeros(product, paths[0]))
            elif paths:
                ambiguous.update((product, *rivals))

    by_name(lambda product: str(local_path(product) or ""), os.path.normpath)
    by_name(lambda product: product.file_name, lambda path: path.name)
    by_name(lambda product: PurePosixPath(product.file_name).stem, lambda path: path.stem)

    codes = _codes(products)
    for path in list(left):
        for start in _starts(path.stem):
            if owners := codes.get(folded(start)) or (start.isdecimal() and codes.get(f"/{start.lstrip('0')}")):
                (product, sku), *rivals = owners
                if rivals:
                    other = rivals[0][0]
                    matches.problems.append(f"{path.name} fits two products: {product.place}, and {other.place}.")
                else:
                    give(path, product, start if sku.isdecimal() and start.endswith(sku) else sku)
                break
    pictured = {product.style for product in found if product.style}
    for product in products:
        if product in found or product.is_extra or (not product.image and product.style in pictured):
            continue
        if product.is_online:
            matches.online.append(product)
        else:
            count = "several photos or products have the name" if product in ambiguous else "no photo is called"
            matches.problems.append(f"{product.place}: {count} {product.file_name or product.label}.")
    return matches


def _codes(products: list[Product]) -> dict[str, list[tuple[Product, str]]]:
    """What a file's name may start with. After a slash, which no name has, are numbers without their leading zeros."""
    codes, styles = defaultdict(list), dict[str, list[tuple[Product, str]]]()
    for product in products:
        for sku in () if product.is_extra else product.skus:
            for code in {folded(safe_stem(sku)), folded(sku.replace("/", "-"))}:
                codes[code].append((product, sku))
            if sku.isdecimal():
                codes[f"/{sku.lstrip('0')}"].append((product, sku))
        if product.style and product.skus:
            styles.setdefault(folded(product.style), [(product, product.skus[0])])
    return styles | codes


def _starts(stem: str) -> Iterator[str]:
    """1042_front gives itself, and then 1042."""
    yield stem
    for separator in reversed(list(re.finditer(r"[-_ .(]", stem))):
        yield stem[: separator.start()]


def _with_zeros(product: Product, path: Path) -> str:
    """Spreadsheets drop a SKU's leading zeros, and the file's name still has them."""
    sku = product.skus[0] if product.skus else ""
    return next((start for start in _starts(path.stem) if sku.isdecimal() and start.lstrip("0") == sku), "")
