"""Matches a list's products to photos: by the image's path or name, and then by SKU."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from core.catalog.products import Product
from core.files import folded, safe_stem
from core.project.store import normalised

_Owners = list[tuple[Product, str]]  # each with the SKU that a photo of it would get


@dataclass
class Matches:
    of_photo: dict[Path, Product] = field(default_factory=dict)  # each product's first SKU is the photo's
    online: list[Product] = field(default_factory=list)  # with no photo here, but a URL
    problems: list[str] = field(default_factory=list)


def local_path(product: Product) -> Path | None:
    """Where the list says that the image is, if it gives a path."""
    return None if product.is_online or not product.image else normalised(product.folder / product.image)


def match(products: list[Product], photos: Mapping[Path, str]) -> Matches:
    """`photos` gives the SKU that each has already, if any. Only its path gives such a photo to another product."""
    matches, found, why_not = Matches(), set[Product](), dict[Product, str]()
    left = dict.fromkeys(photos)
    skus, styles = _codes(products)

    def give(path: Path, product: Product, sku: str) -> None:
        matches.of_photo[path] = replace(product, skus=(sku, *product.skus)) if sku else product
        found.add(product)
        del left[path]

    def free(paths: list[Path], claimants: list[Product]) -> list[Path]:
        own = {"", *(_plain(sku) for product in claimants for sku in product.skus)}
        kept = [path for path in paths if _plain(photos[path]) in own]
        if paths and not kept:
            why_not.update(dict.fromkeys(claimants, f"{paths[0].name} is already the photo of {photos[paths[0]]}"))
        return kept

    def by_name(of_product: Callable[[Product], str], of_photo: Callable[[Path], str], is_path: bool = False) -> None:
        named, photos_named = defaultdict(list), defaultdict(list)
        for product in products:
            if product.image and product not in found:
                named[folded(of_product(product))].append(product)
        for path in left:
            photos_named[folded(of_photo(path))].append(path)
        for name, claimants in named.items():
            paths = photos_named[name] if is_path else free(photos_named[name], claimants)
            if len(paths) == len(claimants) == 1:
                found.add(product := claimants[0])
                give(paths[0], *_variant_named(paths[0], product, skus))
            elif paths:
                why_not.update(
                    {each: f"several photos or products have the name {each.file_name}" for each in claimants}
                )

    by_name(lambda product: str(local_path(product) or ""), str, is_path=True)
    by_name(lambda product: product.file_name, lambda path: path.name)
    by_name(lambda product: PurePosixPath(product.file_name).stem, lambda path: path.stem)

    codes = styles | skus
    for path in list(left):
        if owners := [owner for owner in _owners(path, codes) if free([path], [owner[0]])]:
            is_by_sku = owners == _owners(path, skus)
            if photos[path] or (len(owners) == 1 if is_by_sku else _is_one_garment([each for each, _ in owners])):
                give(path, *owners[0])
            else:
                places = list(dict.fromkeys(product.place for product, _ in owners))
                matches.problems.append(f"{path.name} fits several products: {'; '.join(places[:3])}.")
    pictured = {product.style for product in found if product.style}
    for product in products:
        if product in found or product.is_extra or (not product.image and product.style in pictured):
            continue
        if product.is_online:
            matches.online.append(product)
        else:
            cause = why_not.get(product, f"no photo is called {product.file_name or product.label}")
            matches.problems.append(f"{product.place}: {cause}.")
    return matches


def _codes(products: list[Product]) -> tuple[dict[str, _Owners], dict[str, _Owners]]:
    """The SKUs and the styles that a file's name may start with."""
    skus, styles = defaultdict(list), defaultdict(list)
    for product in products:
        for sku in () if product.is_extra else product.skus:
            for code in {folded(safe_stem(sku)), folded(sku.replace("/", "-")), _plain(sku)}:
                skus[code].append((product, sku))
        if product.style and product.skus and not product.is_extra:
            styles[folded(product.style)].append((product, product.skus[0]))
    return skus, styles


def _plain(sku: str) -> str:
    """A number loses its leading zeros, and follows a slash, which no file's name has."""
    return f"/{sku.lstrip('0')}" if sku.isdecimal() else folded(sku)


def _owners(path: Path, codes: Mapping[str, _Owners]) -> _Owners:
    """Of the longest code that the name starts with. Spreadsheets drop leading zeros, and the name still has them."""
    for start in _starts(path.stem):
        if owners := codes.get(folded(start)) or codes.get(_plain(start)):
            return [(product, start if sku.isdecimal() and start.endswith(sku) else sku) for product, sku in owners]
    return []


def _variant_named(path: Path, product: Product, skus: Mapping[str, _Owners]) -> tuple[Product, str]:
    """A variant's SKU in the photo's name outranks the row that the image is listed in."""
    for owner, sku in _owners(path, skus):
        if owner == product or (owner.style and owner.style == product.style):
            return owner, sku
    return product, ""


def _is_one_garment(products: list[Product]) -> bool:
    """Sizes share their image, and their colour or else their title."""
    return len({(each.image, name) for each in products for name in each.colours or [each.title or each.label]}) == 1


def _starts(stem: str) -> Iterator[str]:
    """1042_front gives itself, and then 1042."""
    yield stem
    for separator in reversed(list(re.finditer(r"[-_ .(]", stem))):
        yield stem[: separator.start()]
