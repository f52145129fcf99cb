import pytest

from core.case_list import read_case_list
from core.cases import Case
from core.errors import StudioError


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "cases.csv").write_bytes(text.encode(encoding))
    return read_case_list(tmp_path / "cases.csv")


@pytest.mark.parametrize(
    "text",
    [
        "model,garment,category,name\nm/a.jpg,röd.jpg,upper,007\n",
        "\ufeffModel;Garment;Category;Name\r\nm\\a.jpg;röd.jpg;UPPER;007\r\n;;;\r\n",
        "Spring list\n\nname\tgarment\tmodel\tcategory\n007\t röd.jpg \tm/a.jpg\tupper",
    ],
)
def test_lists_as_spreadsheets_save_them(tmp_path, text):
    listed = read(tmp_path, text)
    assert listed.cases == {"007": Case(tmp_path / "m" / "a.jpg", tmp_path / "röd.jpg", "upper")}
    assert listed.problems == []


def test_bad_rows_are_named_and_the_rest_kept(tmp_path):
    listed = read(tmp_path, "model,garment,category,name\na,b,hat,x\na,,,y\na,b,,z\na,c,,Z\na,b\n")
    assert list(listed.cases) == ["z", "a_b"]
    assert listed.problems == [
        "cases.csv, line 2: the category 'hat' is not upper, lower or dress.",
        "cases.csv, line 3: the garment column is empty.",
        "cases.csv, line 5: an earlier row already has the name Z.",
    ]


def test_a_name_cannot_leave_the_folder_or_break_windows(tmp_path):
    listed = read(tmp_path, "model,garment,name\na,b,../../up\na,b,CON\na,b,x:y?\n")
    assert list(listed.cases) == ["_.._up", "CON_", "x_y_"]


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        ("person,top\na,b", "utf-8", "no header row"),
        ('model,garment\n"a,b\nc,d\n', "utf-8", "never closed"),
        ("model,garment\n", "utf-8", "lists no cases"),
        ("model,garment\nröd,b", "cp1252", "not UTF-8"),
    ],
)
def test_an_unusable_list_says_why(tmp_path, text, encoding, cause):
    with pytest.raises(StudioError, match=cause):
        read(tmp_path, text, encoding)


def test_a_path_is_found_with_other_capitals_or_accents_that_are_stored_otherwise(tmp_path):
    (tmp_path / "Models").mkdir()
    (model := tmp_path / "Models" / "Zo\u00eb.jpg").touch()
    assert read(tmp_path, "model,garment,name\nmodels/zoe\u0308.JPG,b,e\u0308").cases["\u00eb"].model.samefile(model)
