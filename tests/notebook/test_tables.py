"""A reader's file gives its numbers exactly, or one error that says what to mend."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.io import savemat
from scipy.sparse import csc_array

from ksvdbook.notebook import read_matrix

MATRIX = np.random.default_rng(0).standard_normal((4, 3))
SMALL = [[0.5, -2.25, 3], [4, 5.5, 6]]


def saved(folder, text):
    path = folder / "mine.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def refusal(path, **options):
    with pytest.raises(ValueError, match=path.name) as caught:
        read_matrix(path, **options)
    assert caught.value.__context__ is None
    return str(caught.value)


@settings(max_examples=150)
@given(
    values=arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, min_side=3, max_side=5),
        elements=st.floats(allow_nan=False, allow_infinity=False),
    ),
    separator=st.sampled_from(",;\t "),
    decimal=st.sampled_from(".,"),
    header=st.sampled_from([None, "x{}", "{}"]),
    index=st.sampled_from([None, "s{}", "{}"]),
    start=st.sampled_from([0, 1]),
    corner=st.sampled_from([None, "id"]),
    empty_rows=st.lists(st.integers(0, 7), max_size=3),
    newline=st.sampled_from(["\n", "\r\n"]),
    mark=st.sampled_from(["", "\ufeff"]),
)
def test_every_digit_comes_back(
    tmp_path_factory,
    values,
    separator,
    decimal,
    header,
    index,
    start,
    corner,
    empty_rows,
    newline,
    mark,
):
    frame = pd.DataFrame(values)
    frame = frame.rename(columns=lambda i: (header or "").format(i + start))
    frame = frame.rename(index=lambda i: (index or "").format(i + start)).rename_axis(corner)
    text = frame.to_csv(
        sep=separator,
        decimal=decimal,
        header=bool(header),
        index=bool(index),
        float_format="%.16e",
        lineterminator=newline,
    )
    text = mark + text + "".join(separator * count + newline for count in empty_rows)
    found = read_matrix(saved(tmp_path_factory.getbasetemp(), text)).values
    np.testing.assert_array_equal(found, values, strict=True)


@pytest.mark.parametrize(
    "text",
    [
        '"";"V1";"V2";"V3"\n"1";0,5;-2,25;3\n"2";4;5,5;6\n',  # R's write.csv2
        '"V1" "V2" "V3"\n"a" 0.5 -2.25 3\n"b" 4 5.5 6\n',  # R's write.table
        ",a,b,c\n17,0.5,-2.25,3\n5,4,5.5,6\n",
        ",400,410,420\nfirst,0.5,-2.25,3\nsecond,4,5.5,6\n",
        "# a b c\n0.5 -2.25 3\n4 5.5 6\n",
        "   5.0e-01  -2.25e+00   3.0e+00 \n   4.0e+00   5.50e+00   6.0e+00 \n",
        "0.5, -2.25, 3\r4, 5.5, 6",
        "Run 3\n\n;a;b;c;;\n;0,5;-2,25;3;;\n;4;5,5;6;;\n;;;;;\n",
        "when,a,b,c\n2024-01-01 12:00,0.5,-2.25,3\n2024-01-02 12:00,4,5.5,6\n",
        "Größe;Na;µ\n0,5;-2,25;3\n4;5,5;6\n".encode("cp1252"),
    ],
)
def test_layouts_that_programs_and_people_write(tmp_path, text):
    assert read_matrix(saved(tmp_path, text)).values.tolist() == SMALL


def test_three_decimals_between_semicolons_are_not_thousands(tmp_path):
    table = read_matrix(saved(tmp_path, "1,234;2,500\n20,125;3,000\n"))
    assert table.values.tolist() == [[1.234, 2.5], [20.125, 3]]


def test_a_table_says_what_was_read_and_set_aside(tmp_path):
    assert str(read_matrix(saved(tmp_path, "7,8,9"))) == "Read 1 row of 3 numbers from mine.csv."
    assert str(read_matrix(saved(tmp_path, "Trial\n,a,b\n0,7,8\n1,9,5\n"))) == (
        "Read 2 rows of 2 numbers from mine.csv. "
        "Set aside: row 1 as a title, row 2 as a header, column A as an index."
    )


def test_header_and_index_override_the_file(tmp_path):
    path = saved(tmp_path, "0,400,410,420\n17,0.5,-2.25,3\n5,4,5.5,6\n")
    assert read_matrix(path).values.shape == (3, 4)
    assert read_matrix(path, header=True, index=True).values.tolist() == SMALL
    path = saved(tmp_path, "1,2,3\n2,5,6\n3,8,9\n")
    assert read_matrix(path, header=False, index=False).values.shape == (3, 3)
    with pytest.raises(ValueError, match="True, False or None"):
        read_matrix(path, header=0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0.5,2.x,3\n4,5,6\n", "row 1, column B holds '2.x'"),
        ("O.5,2.5,3\n4,5,6\n", "row 1, column A holds 'O.5'"),
        ("0.5,2.x\n4,5\n", "row 1, column B holds '2.x'"),
        ("NA,NA,NA\n4,5,6\n", "row 1, column A holds 'NA'"),
        ("a,NaN,NaN\nb,5,6\n", "row 1, column B holds 'NaN'"),
        ("id,x,y\na,,\nb,5,6\n", "row 2, column B is empty"),
        (",0.5,3\n4,5,6\n7,8,9\n", "row 1, column A is empty"),
        ("nm,400,410\n4,5,6\n", "set `header` to True"),
        ("x,y\n4,5\nb,6\n", "set `index` to True"),
        ("Title\n\na;b;c\n4;5;6\n7;;9\n", "row 5, column B is empty"),
        ("4,5,6\n\n7,8,9\n", "row 2, column A is empty"),
        ("a,b,c\n4,5,\n7,8,\n", "row 2, column C is empty"),
        (",400,410\n4,5,6\n7,8,9\n", "set `header` and `index` to True"),
        ("4,5,6\n7,8\n", "row 2, column C is empty"),
        ("4,5,6\n7,8,9,3\n4,5,6\n", "row 1, column D is empty"),
        ("4,5,6\n7,inf,9\n", "row 2, column B holds 'inf'"),
        ("4,5,6\n7,1_2,9\n", "row 2, column B holds '1_2'"),
        ("15%,5,6\n20%,8,9\n", "row 1, column A holds '15%'"),
        ("1.234,5;5;6\n2.345,5;8;9\n", "row 1, column A holds '1.234,5'"),
        ('987,"1,234",5\n7,8,9\n', "row 1, column B holds '1,234', where ',' may mark"),
        ("987;1.234;5\n7;8;9\n", "row 1, column B holds '1.234', where '.' may mark"),
        ("0.5;1,25;5\n7;8;9\n", "row 1, column B holds '1,25', where ',' may mark"),
        ("4,5\n7,25\n", "'4,5' may be one number or two"),
        ("0,0.5,3\n1,5,6\n", "0, 1 may be data. Set `index`"),
        ("0,1\n0.5,6\n", "0, 1 may be data. Set `header`"),
        ("a b\n17 0.5 3\n5 4 6\n", "one cell short. Set `index`"),
        ("", "no numbers"),
        ("a,b\nc,d\n", "no numbers"),
        ("0,1,2\n", "no numbers beside its labels"),
        ('4,5,6\n7,"8,9\n', "cannot be read as .csv"),
        ("4.5\t5.5\n".encode("utf-16"), "Save it as 'CSV UTF-8'"),
    ],
)
def test_a_bad_or_doubtful_table_is_refused(tmp_path, text, message):
    assert message in refusal(saved(tmp_path, text))


def test_a_gap_is_not_mended_by_calling_its_row_a_header(tmp_path):
    assert refusal(saved(tmp_path, "NaN,5,6\n7,8,9\n")) == (
        "mine.csv: row 1, column A holds 'NaN', not a finite number"
    )


def test_a_workbook_gives_its_only_sheet_or_the_one_named(tmp_path):
    path = tmp_path / "mine.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame().to_excel(book, sheet_name="blank")
        pd.DataFrame(SMALL).to_excel(book, sheet_name="good", startrow=2, startcol=1)
    assert read_matrix(path).values.tolist() == SMALL
    with pd.ExcelWriter(path, mode="a") as book:
        pd.DataFrame([[4, 5, 6], [7, True, 9]]).to_excel(book, sheet_name="bad", startrow=2)
    assert "set `variable` to one of 'good' (5 × 5), 'bad' (5 × 4)" in refusal(path)
    assert read_matrix(path, variable="good").values.tolist() == SMALL
    assert "row 5, column C holds 'True'" in refusal(path, variable="bad")


@pytest.mark.parametrize("suffix", [".mat", ".npz"])
def test_an_archive_gives_its_only_matrix_or_the_one_named(tmp_path, suffix):
    path = tmp_path / f"mine{suffix}"
    save = savemat if suffix == ".mat" else lambda path, named: np.savez(path, **named)
    save(path, {"rate": 50, "times": np.arange(4), "notes": {"by": "me"}, "X": MATRIX})
    assert read_matrix(path).values.tolist() == MATRIX.tolist()
    assert f"from 'X' in {path.name}" in str(read_matrix(path))
    save(path, {"X": MATRIX, "D": np.eye(2)})
    listing = "set `variable` to one of 'X' (4 × 3 float64), 'D' (2 × 2 float64)"
    assert listing in refusal(path)
    assert f"it has no 'Y', so {listing}" in refusal(path, variable="Y")
    assert read_matrix(path, variable="D").values.tolist() == [[1, 0], [0, 1]]
    save(path, {})
    assert "no numbers" in refusal(path)


def test_a_sparse_matrix_becomes_dense(tmp_path):
    savemat(tmp_path / "mine.mat", {"Y": csc_array(MATRIX)})
    assert read_matrix(tmp_path / "mine.mat").values.tolist() == MATRIX.tolist()


def test_an_array_has_no_labels_unless_told(tmp_path):
    np.save(path := tmp_path / "mine.npy", counts := np.arange(12).reshape(3, 4))
    np.testing.assert_array_equal(read_matrix(path).values, counts.astype(float), strict=True)
    assert read_matrix(path, header=True, index=True).values.tolist() == counts[1:, 1:].tolist()


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (MATRIX * 1j, "real numbers is needed, not 4 × 3 complex128"),
        (np.ones((2, 3, 4)), "not 2 × 3 × 4 float64"),
        (np.ones(3), "a 2-D array"),
        (np.ones((0, 3)), "not 0 × 3 float64"),
        (np.array([[1, 2], [np.nan, 4]]), "row 2, column A holds 'nan'"),
        (MATRIX.astype(object), "Object arrays cannot be loaded"),
    ],
)
def test_an_array_must_be_a_real_matrix(tmp_path, array, message):
    np.save(tmp_path / "mine.npy", array)
    assert message in refusal(tmp_path / "mine.npy")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("mine.mat", b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM", "Save it with -v7"),
        ("mine.ods", b"", "must be saved as one of .csv"),
        *[
            (f"mine{suffix}", b"4,5,6\n" * 40, f"cannot be read as {suffix}")
            for suffix in (".mat", ".npy", ".npz", ".xlsx")
        ],
    ],
)
def test_a_file_of_another_kind_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    assert message in refusal(tmp_path / name)


def test_a_missing_file_is_named_with_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError) as caught:
        read_matrix("mine.csv")
    assert str(tmp_path / "mine.csv") in str(caught.value)
    (line,) = caught.value._render_traceback_()  # what IPython shows
    assert str(caught.value) in line


def test_an_index_is_known_with_decimal_points_and_is_not_taken_for_data_elsewhere(tmp_path):
    (file := tmp_path / "mine.csv").write_text("0.0,0.5,7\n1.0,0.25,8\n2.0,4.5,2\n")
    assert read_matrix(file).values.tolist() == [[0.5, 7], [0.25, 8], [4.5, 2]]
    file.write_text("0.5,7,1\n0.25,8,2\n4.5,2,3\n")
    assert "column C holds '1', and its column counts up" in refusal(file)
    assert read_matrix(file, index=False).values.shape == (3, 3)
