import shutil
import unicodedata
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
import xlsxwriter

from core.catalog.products import category_named, read_products
from core.errors import Cancelled
from core.export.marking import MANIFEST_COLUMNS, mark
from core.images import load_photo, save_image
from core.project.store import Role

EXPECTED = {
    "00123.jpg": ("00123", "Breton top, navy", "upper"),
    "00456_front.jpg": ("00456", "Jeans", "lower"),
    "été.png": ("DR-9", "Robe", "dress"),
}
ROWS = [
    ["SKU", "Title", "Type", "Image"],
    ["00123", "Breton top, navy", "Tops", ""],
    ["00456", "Jeans", "Jeans", ""],
    ["DR-9", "Robe", "Shirt dress", "été.png"],
]
PLAIN = 'SKU,Title,Type,Image\n00123,"Breton top, navy",Tops,\n00456,Jeans,Jeans,\nDR-9,Robe,Shirt dress,été.png\n'


def described(project):
    return {entry.path.name: (entry.sku, entry.title, entry.category) for entry in project.entries()}


def skus(project):
    return {entry.name: entry.sku for entry in project.entries()}


@pytest.fixture
def shots(photo):
    return [photo(f"shots/{name}") for name in EXPECTED].pop().parent


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeffSpring 2027;;;\r\n\r\n" + "".join(";".join(row) + "\r\n;;;\r\n" for row in ROWS),
        "\n".join("\t".join(reversed(row)) for row in ROWS).replace("SKU", " sku ").replace("été.png", "ÉTÉ.PNG"),
        PLAIN.replace("00123", "123").replace("00456", "456"),  # a spreadsheet has dropped the zeros
        PLAIN.replace("00123", "'00123").replace("00456", '"=""00456"""'),
        PLAIN.replace("top, navy", "top,\xa0navy").replace("été", unicodedata.normalize("NFD", "été")),
        PLAIN + PLAIN,
    ],
)
def test_a_list_gives_the_same_however_it_is_saved(project, bring_in, shots, text):
    (shots / "list.csv").write_bytes(text.encode())
    assert bring_in(shots).outcome.problems == []
    assert described(project) == EXPECTED


def test_a_workbook_with_numbers_for_skus_and_a_cover_sheet(project, bring_in, shots):
    with xlsxwriter.Workbook(shots / "list.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Spring")
        sheet = book.add_worksheet("Products")
        for number, (sku, *rest) in enumerate(ROWS, 2):
            sheet.write_row(
                number, 1, [int(sku) if sku.isdigit() else sku, *rest], book.add_format({"num_format": "00000"})
            )
    (shots / "~$list.xlsx").write_bytes(b"Excel's lock")
    assert bring_in(shots).outcome.problems == []
    assert described(project) == EXPECTED


@pytest.mark.parametrize(
    "header",
    [
        "Handle,Title,Type,Option1 Value,Variant SKU,Image Src,Variant Image",
        "URL handle,Title,Product category,Option1 value,SKU,Product image URL,Variant image URL",
    ],
)
def test_shopifys_later_rows_are_variants_and_further_views(project, bring_in, photo, header):
    cdn = "https://cdn.example/files"
    folder = [photo(f"shots/{name}.jpg") for name in ("red tee", "tee-back", "TEE-BLUE-M", "skirt")].pop().parent
    (folder / "shop.csv").write_text(f"""{header}
tee,Tee,Apparel > Shirts & Tops,Red S,TEE-RED-S,{cdn}/red%20tee.jpg?v=1,{cdn}/red%20tee.jpg?v=1
tee,,,Red M,TEE-RED-M,,{cdn}/red%20tee.jpg?v=1
tee,,,Blue S,TEE-BLUE-S,{cdn}/tee-back.jpg,{cdn}/blue.jpg
tee,,,Blue M,TEE-BLUE-M,,{cdn}/blue.jpg
tee,,,Green S,TEE-GREEN-S,,{cdn}/green.jpg
tee,,,,,{cdn}/tee-detail.jpg,
skirt,Skirt,Skirts,One size,SK-1,{cdn}/8f3a.jpg,
""")
    job = bring_in(folder)
    assert described(project) == {
        "red tee.jpg": ("TEE-RED-S", "Tee", "upper"),
        "tee-back.jpg": ("TEE-RED-S", "Tee", "upper"),
        "TEE-BLUE-M.jpg": ("TEE-BLUE-M", "Tee", "upper"),
        "skirt.jpg": ("SK-1", "Skirt", "lower"),
    }
    assert {entry.style for entry in project.entries()} == {"tee", "skirt"}
    assert ([product.label for product in job.online], job.outcome.problems) == (["TEE-GREEN-S"], [])


def test_googles_feed_describes_photos_that_are_in_the_project_but_no_model(project, bring_in, photo, tmp_path):
    bring_in(photo("garments/a1.jpg").parent, photo("models/77.jpg").parent)
    (tmp_path / "feed.txt").write_text(
        "id\ttitle\timage_link\tgoogle_product_category\titem_group_id\n"
        'A-S\tThe 5" hem\thttps://shop.example/i/a1.webp\t2271\tA\nA-M\tSame\thttps://shop.example/i/a1.webp\t2271\tA\n'
        "77\tOther\t\t212\tB\n"
    )
    assert bring_in(tmp_path / "feed.txt").outcome.problems == ["feed.txt, line 4: no photo is called 77."]
    assert described(project) == {"a1.jpg": ("A-S", 'The 5" hem', "dress"), "77.jpg": ("", "", None)}


def test_photos_of_one_name_are_told_apart_by_path_and_never_guessed(project, bring_in, photo, tmp_path):
    for folder in ("red", "blue"):
        photo(f"garments/{folder}/front.jpg")
    (listed := tmp_path / "list.csv").write_text("sku,image\nR,front.jpg\n")
    assert (
        "several photos or products have the name front.jpg"
        in bring_in(tmp_path / "garments", listed).outcome.problems[0]
    )
    assert [entry.sku for entry in project.entries()] == ["", ""]
    listed.write_text("sku,image\nR,garments\\red\\front.jpg\nB,garments/blue/front.jpg\n")
    bring_in(listed)
    assert {entry.path.parent.name: entry.sku for entry in project.entries()} == {"red": "R", "blue": "B"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PLAIN.encode("utf-16"), "is not UTF-8 text"),
        (PLAIN.encode("utf-16-le"), "is not UTF-8 text"),
        (PLAIN.encode("cp1252"), "is not UTF-8 text"),
        (b"colour,price\nred,5", "has no header row"),
        (b'sku,title\n1,"open\n2,b', "line 2: a quotation mark is never closed"),
        (b"sku,title\n4.00638E+12,Top", "line 2: a spreadsheet has turned the SKU into 4.00638E+12"),
        (b"title,sku\nTop, navy,00123", "line 2: it has more cells than the header"),
    ],
)
def test_a_list_that_cannot_be_trusted_says_why_and_stops_no_photo(project, bring_in, shots, content, cause):
    (shots / "list.csv").write_bytes(content)
    (problem,) = bring_in(shots, role=Role.GARMENT).outcome.problems
    assert cause in problem
    assert [entry.sku for entry in project.entries()] == ["", "", ""]


def test_duplicates_and_damaged_files_are_named(project, bring_in, photo):
    first = photo("garments/a.png")
    shutil.copy(first, first.with_name("b.png"))
    first.with_name("c.png").write_bytes(photo("other.png").read_bytes()[:-30])
    outcome = bring_in(first.parent).outcome
    assert outcome.summary == "Added 1 photo. Already in the project: 1.\nb.png is the same photo as a.png."
    assert outcome.problems == ["Not added: c.png is damaged or was only partly copied."]
    assert [(entry.path, entry.size) for entry in project.entries()] == [(first, (6, 8))]


def test_a_project_inside_the_folder_gives_none_of_its_own_pictures(project, bring_in, photo, tmp_path):
    for name in ("a.png", "project/results/b.png", "project/cache/thumbnails/c.jpg"):
        photo(name)
    bring_in(tmp_path, role=Role.GARMENT)
    assert list(described(project)) == ["a.png"]


def test_a_cancelled_import_keeps_what_it_has_added(project, bring_in, shots):
    def cancel_at_the_third(text, done, total):
        if done == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        bring_in(shots, role=Role.GARMENT, report=cancel_at_the_third)
    assert len(project.entries()) == 2


@pytest.mark.parametrize(
    ("text", "category"),
    [("Dress Shirts", "upper"), ("T-Shirt Dress", "dress"), ("dress pants", "lower"), ("Short-sleeved", None)],
)
def test_the_last_word_names_the_kind(text, category):
    assert category_named(text) == category


@pytest.mark.parametrize(
    ("text", "sku"),
    [
        ("SKU,Style,Title\n1,TEE,Red tee\n2,TEE,Blue tee", ""),
        ("SKU,Style\n1,TEE\n2,TEE", ""),
        ("SKU,Style,Title,Colour\n1,TEE,Tee,Red\n2,TEE,Tee,Blue", ""),
        ("Handle,Title,Option1 Name,Option1 Value,Variant SKU\ntee,Tee,Color,Red,1\ntee,,,Blue,2", ""),
        ("SKU,Style,Title\n1,TEE,Red tee\n2,TEE,Red tee", "1"),
        ("SKU,Style,Title,Colour\n1,TEE,Tee S,Red\n2,TEE,Tee M,Red", "1"),
        ("Handle,Title,Option1 Name,Option1 Value,Variant SKU\ntee,Tee,Size,S,1\ntee,,,M,2", "1"),
    ],
)
def test_a_style_names_the_photo_of_several_sizes_but_not_of_several_colours(project, bring_in, photo, text, sku):
    (folder := photo("garments/TEE_a.jpg").parent).joinpath("list.csv").write_text(text)
    problems = bring_in(folder).outcome.problems
    assert skus(project) == {"TEE_a": sku}
    assert ("TEE_a.jpg fits several products: list.csv, line 2" in str(problems)) == (not sku)


@pytest.mark.parametrize("at", ["https://cdn.example/", ""])
def test_a_photo_named_by_a_variants_sku_gets_that_sku(project, bring_in, photo, at):
    folder = [photo(f"shots/{name}.jpg") for name in ("TEE-RED", "TEE-BLU")].pop().parent
    (folder / "shop.csv").write_text(
        f"Handle,Title,Variant SKU,Image Src\ntee,Tee,TEE-RED,{at}TEE-BLU.jpg\ntee,,TEE-BLU,{at}TEE-RED.jpg\n"
    )
    assert bring_in(folder).outcome.problems == []
    assert skus(project) == {"TEE-RED": "TEE-RED", "TEE-BLU": "TEE-BLU"}


def test_a_later_list_takes_another_products_photo_only_by_its_path_and_says_so(project, bring_in, photo, tmp_path):
    folder = [photo(f"garments/{name}.jpg") for name in ("front", "1042-2")].pop().parent
    (listed := tmp_path / "list.csv").write_text("sku,image\nA1,front.jpg\n1042-2,")
    bring_in(folder, listed)
    listed.write_text("sku,image\nB2,https://cdn.example/B2/front.jpg\n1042,")
    for job in (bring_in(listed), bring_in(folder, listed)):
        assert skus(project) == {"front": "A1", "1042-2": "1042-2"}
        assert [product.label for product in job.online] == ["B2"]
        assert job.outcome.problems == ["list.csv, line 3: 1042-2.jpg is already the photo of 1042-2."]
    listed.write_text("sku,image\nB2,garments/front.jpg")
    assert "the SKU of front.jpg has changed from A1 to B2." in bring_in(listed).outcome.summary


def test_a_path_through_a_parent_folder_is_the_same_path(project, bring_in, photo, monkeypatch):
    (path := photo("shots/red.jpg")).with_name("list.csv").write_text("sku,image\nA1,red.jpg")
    monkeypatch.chdir(project.folder)
    assert str(bring_in(Path("../shots")).outcome) == "Added 1 photo. Matched to a product list: 1."
    assert project.database.run("SELECT path, sku FROM photos") == [(path.as_posix(), "A1")]


def test_a_folder_gives_none_of_the_studios_exports(project, bring_in, photo):
    for path, key in ((photo("garments/upload/set.jpg"), "key"), (photo("garments/upload/single.png"), "")):
        save_image(path, load_photo(path).pixels, mark(key))
    path.with_name("manifest-2.csv").write_text(",".join(f'"{each}"' for each in MANIFEST_COLUMNS), "utf-8-sig")
    outcome = bring_in(photo("garments/tee.jpg").parent).outcome
    assert str(outcome) == "Added 1 photo. Exported by the studio, and skipped: 3."
    bring_in(path)
    assert list(skus(project)) == ["tee", "single"]


def test_a_removed_photo_comes_back_only_if_it_is_chosen_itself(project, bring_in, photo):
    bring_in(path := photo("garments/tee.jpg"))
    project.save_entry(replace(project.entries()[0], removed=True))
    assert "Removed earlier, and not restored: 1." in bring_in(path.parent).outcome.summary
    assert project.entries() == []
    bring_in(path)
    assert list(skus(project)) == ["tee"]


def test_a_sku_that_a_workbook_holds_as_a_date_is_refused_but_not_text_like_it(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "list.xlsx", {"default_date_format": "d-mmm"}) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["sku", date(2027, 3, 1), "2027-03-02"])
        sheet.write(0, 1, "title")
    (product,), (problem,) = read_products(path)
    assert product.skus == ("2027-03-02",)
    assert "row 2: a spreadsheet has turned the SKU into 2027-03-01" in problem


def test_an_apostrophe_goes_only_where_it_guards_a_number(tmp_path):
    (path := tmp_path / "list.csv").write_text("sku,title,image\n'007-A,'90s Tee,'90s-tee.jpg")
    (product,), _ = read_products(path)
    assert (product.skus, product.title, product.image) == (("007-A",), "'90s Tee", "'90s-tee.jpg")
