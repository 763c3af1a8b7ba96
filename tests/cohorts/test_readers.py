import gzip
import re
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import rdata
from hypothesis import given
from hypothesis import strategies as st

from cohortbench import limits
from cohortbench.cohorts.readers import READERS, read_records
from cohortbench.config.datasets import Reading
from tests.cohorts.registry import assert_same, notes, read, refusal, registry, saved, values

TABLE = registry()
TEXT = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, *ROWS = TEXT.splitlines()


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return read(saved(tmp_path_factory.mktemp("clean"), TEXT))


def test_a_clean_file_gives_its_own_values(clean):
    assert [(column.name, column.kind, column.levels) for column in clean.columns] == [
        ("age", "numeric", ()),
        ("creat", "numeric", ()),
        ("sex", "nominal", ("female", "male")),
        ("smoker", "nominal", ("Former", "Never", "None")),
        ("killip", "numeric", ()),
    ]
    np.testing.assert_array_equal(values(clean, "creat"), TABLE.creat)
    np.testing.assert_array_equal(values(clean, "sex"), TABLE.sex == "male")
    np.testing.assert_array_equal(clean.y, TABLE.died == "Yes")
    assert clean.notes == ("The event is 'died' = 'Yes'; no event is 'No'.",)
    assert not clean.left_out and clean.groups is None


def lines(*rows):
    return "\n".join(rows) + "\n"


TEXTS = {
    "semicolons and decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "semicolons and points": TABLE.to_csv(index=False, sep=";"),
    "tabs and decimal commas": TABLE.to_csv(index=False, sep="\t", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "pipes": TABLE.to_csv(index=False, sep="|"),
    "all quoted": TABLE.to_csv(index=False, quoting=1),
    "BOM and CRLF": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "no last newline": TEXT.rstrip(),
    "empty rows": lines("", HEADER, ",,,,,", *ROWS[:9], "", "  ", *ROWS[9:], ",,,,,", ""),
    "title": lines("Registry, 2024", "", "Outcome:,died,,,,", HEADER, *ROWS),
    "headings over the header": lines("A,A,B,B,C,C", HEADER, *ROWS),
    "units under the header": lines(HEADER, "years,mg/dL,,,,", *ROWS),
    "Excel's separator line": "sep=;\n" + TABLE.to_csv(index=False, sep=";"),
    "remark below": TEXT + "\nExported on Monday\n",
    "totals below": TEXT + "Total,140.2,,,200,31\n",
    "spaces": TEXT.replace(",", " , "),
    "letter case": lines(HEADER.upper(), *(row.upper() for row in ROWS[:30]), *ROWS[30:]),
    "separator ends the rows": lines(HEADER, *(f"{row}," for row in ROWS)),
    "separator ends the header": lines(f"{HEADER},", *ROWS),
    "empty first column": lines(*(f",{row}" for row in (HEADER, *ROWS))),
    "pandas index": TABLE.to_csv(),
    **{
        f"{code} for blank": TABLE.to_csv(index=False, na_rep=code)
        for code in ("?", "NA", "N/A", ".", "#N/A")
    },
}


@pytest.mark.parametrize("variant", TEXTS)
def test_ordinary_variants_of_a_text_file_read_the_same(variant, clean, tmp_path):
    assert_same(read(saved(tmp_path, TEXTS[variant])), clean)


def write_arff(table, path):
    kinds = {"sex": "{male,female}", "smoker": "{None,'Never',Former}", "died": "{Yes,No}"}
    head = [f"@ATTRIBUTE '{name}' {kinds.get(name, 'numeric')}" for name in table]
    body = table.to_csv(index=False, header=False, na_rep="?").replace("Never", "'Never'")
    path.write_text(lines("% made up", "@relation r", *head, "@DATA", body))


def with_value_labels(writer):
    def write(table, path):
        coded = table.assign(sex=(table.sex == "female") + 1, died=(table.died == "Yes") * 1)
        labels = {"sex": {1: "male", 2: "female"}, "died": {0: "No", 1: "Yes"}}
        writer(coded, path, variable_value_labels=labels)

    return write


def write_ods(table, path):
    def cell(text):
        kind = f'"float" office:value="{text}"' if text[:1].isdigit() else '"string"'
        return f"<table:table-cell office:value-type={kind}><text:p>{text}</text:p></table:table-cell>"

    rows = (map(cell, row.split(",")) for row in table.to_csv(index=False).splitlines())
    body = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="One">{body}</table:table>')


def for_r(table):
    return table.astype({"sex": "category", "smoker": object, "died": object})


WRITERS = {
    "a.xlsx": lambda table, path: table.to_excel(path, index=False),
    "offset.xlsx": lambda table, path: table.to_excel(path, index=False, startrow=3, startcol=2),
    "a.parquet": lambda table, path: table.to_parquet(path),
    "typed.parquet": lambda table, path: (
        table.astype({"creat": "float32", "smoker": "category"})
        .assign(died=table.died == "Yes")
        .to_parquet(path)
    ),
    "a.ods": write_ods,
    "a.arff": write_arff,
    "a.sav": with_value_labels(pyreadstat.write_sav),
    "a.dta": with_value_labels(pyreadstat.write_dta),
    "short.dta": lambda table, path: table.astype({"creat": "float32"}).to_stata(path, write_index=False),
    "a.xpt": pyreadstat.write_xport,
    "a.rds": lambda table, path: rdata.write_rds(path, for_r(table)),
    "a.RData": lambda table, path: rdata.write_rda(path, {"patients": for_r(table), "seed": 1}),
    "a.csv.gz": lambda table, path: path.write_bytes(gzip.compress(TEXT.encode())),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_identical_values_and_levels(name, clean, tmp_path):
    WRITERS[name](TABLE, tmp_path / name)
    cohort = read(tmp_path / name)
    assert_same(cohort, clean)
    assert tuple(replace(column, codes=()) for column in cohort.columns) == clean.columns


@given(st.lists(st.floats(-1e14, 1e14), min_size=3, max_size=20), st.sampled_from([",", "."]))
def test_floats_are_parsed_exactly(numbers, decimal):
    text = lines("a;b", *(f"{number!r};0.5".replace(".", decimal) for number in numbers))
    assert read_records(text.encode(), "a.csv", Reading()).columns["a"].numbers.tolist() == numbers


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_then_read(encoding, clean, tmp_path):
    path = saved(tmp_path, TEXT.replace("creat", "créatinine").encode(encoding))
    assert "`encoding`" in refusal(path)
    cohort = read(path, encoding=encoding)
    assert_same(cohort, clean)
    assert "créatinine" in cohort.names


def test_a_foreign_byte_far_down_the_file_also_names_the_encoding(tmp_path):
    assert "`encoding`" in refusal(
        saved(tmp_path, lines(HEADER, *ROWS * 20, "1,2,é,a,1,No").encode("cp1252"))
    )


def test_odd_headers_and_values_stay_as_they_are(tmp_path):
    names = ["BP [mmHg]", "age<65", "a/b|%_&", "<script>", "=1+1", "died"]
    table = TABLE.replace({"Never": "<script>", "Former": "=1+1"}).set_axis(names, axis=1)
    cohort = read(saved(tmp_path, table, "données du registre.csv"))
    assert cohort.names == names[:-1]
    assert cohort.columns[3].levels == ("<script>", "=1+1", "None")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TEXT.replace("creat", "age "), "duplicate column names: 'age'"),
        (
            lines(HEADER, *ROWS[:5], "", ROWS[5] + ",7", *ROWS[6:]),
            "too many cells: the header has 6, but row 8 has 7",
        ),
        (lines(HEADER, *(f"1,{row}" for row in ROWS)), "too many cells: the header has 6, but row 2 has 7"),
        (lines(HEADER, *ROWS[:5], "61,1.2", *ROWS[6:]), "too few cells: the header has 6, but row 7 has 2"),
        (TEXT + "61,1.", "too few cells"),
        (lines(HEADER, *ROWS[:5], '61,1,male,None,1,"No', *ROWS[6:]), "opens in row 7"),
        ("", "is empty"),
        ("\n \n", "is empty"),
        (lines(HEADER), "no rows"),
        (b"PK\x03\x04rest", "looks like .xlsx"),
    ],
)
def test_a_broken_text_file_gets_its_cause(text, cause, tmp_path):
    assert cause in refusal(saved(tmp_path, text))


@pytest.mark.parametrize(
    "suffix", [*(each for each in READERS if READERS[each] != "delimited"), ".gz", ".docx"]
)
def test_a_file_that_is_not_what_its_name_says_gets_a_message(suffix, tmp_path):
    assert f"a{suffix}" in refusal(saved(tmp_path, TEXT, f"a{suffix}"))


def test_thousands_separators_are_never_guessed(tmp_path):
    counts = np.random.default_rng(1).integers(1000, 20_000, len(TABLE))
    table = TABLE.drop(columns="creat").assign(wbc=[f"{count:,}".replace(",", ".") for count in counts])
    path = saved(tmp_path, table.to_csv(index=False, sep=";"))
    assert "`decimal`" in refusal(path)
    np.testing.assert_array_equal(values(read(path, decimal=","), "wbc"), counts)
    np.testing.assert_array_equal(values(read(path, decimal="."), "wbc"), counts / 1000)


def test_several_sheets_need_a_choice(clean, tmp_path):
    path = tmp_path / "a.xlsx"
    with pd.ExcelWriter(path) as workbook:
        pd.DataFrame({"Read me": ["one", "two"]}).to_excel(workbook, sheet_name="Notes", index=False)
        registry(seed=1).to_excel(workbook, sheet_name="2023", index=False)
        TABLE.to_excel(workbook, sheet_name="2024", index=False)
    assert re.search("several sheets of data: '2023', '2024'.*`sheet`", refusal(path))
    assert "Did you mean '2024'" in refusal(path, sheet="2024 data")
    assert_same(read(path, sheet=2024), clean)


def test_an_id_merged_over_rows_belongs_to_each(tmp_path):
    path = tmp_path / "a.xlsx"
    TABLE.assign(who=np.arange(80) // 2).to_excel(path, index=False)
    workbook = openpyxl.load_workbook(path)
    workbook.active.merge_cells("G2:G3")
    workbook.save(path)
    assert read(path, group="who").groups.tolist() == (np.arange(80) // 2).tolist()


def test_a_labelled_code_in_a_measurement_is_never_a_number(tmp_path):
    table, path = TABLE.assign(age=[999, *TABLE.age[1:]]), tmp_path / "a.sav"
    labels = {"age": {999: "refused"}, "killip": {1: "best", 4: "worst"}}
    pyreadstat.write_sav(table, path, variable_value_labels=labels)
    assert "'refused' in row 1" in refusal(path)
    cohort = read(path, missing=999)
    assert np.isnan(values(cohort, "age")[0])
    np.testing.assert_array_equal(values(cohort, "killip"), TABLE.killip)
    pyreadstat.write_sav(table, path, variable_value_labels=labels, missing_ranges={"age": [999]})
    assert_same(read(path), cohort)


def test_a_factor_made_of_a_dirty_measurement_is_still_reported(tmp_path):
    TABLE.assign(creat=pd.Categorical(["12 mg", *map(str, TABLE.creat[1:])])).to_parquet(
        tmp_path / "a.parquet"
    )
    assert "'12 mg' in row 1" in refusal(tmp_path / "a.parquet")


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.sav", "a.dta"])
def test_typed_dates_are_dates(name, tmp_path):
    table = TABLE.assign(seen=pd.date_range("2020-01-01 08:00", periods=80, freq="D"))
    WRITERS[name](table, tmp_path / name)
    assert read(tmp_path / name).left_out == {"seen": "a date"}
    assert (
        read(tmp_path / name, {"time": {"column": "seen", "from": "2020-03-01"}}).partition.codes.sum() == 20
    )


def test_rows_left_out_under_the_table_are_noted(tmp_path):
    assert "totals" in notes(read(saved(tmp_path, TEXTS["totals below"])))
    assert "1 line of text" in notes(read(saved(tmp_path, TEXTS["remark below"])))


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.sav", "a.arff", "a.csv.gz", "a.rds"])
@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_VALUES"])
def test_every_reader_refuses_a_table_past_a_limit(name, limit, tmp_path, monkeypatch):
    WRITERS[name](TABLE, tmp_path / name)
    monkeypatch.setattr(limits, limit, 5)
    assert "the limit is 5" in refusal(tmp_path / name)


def r_vector(cells, **attributes):
    """In R's text serialisation, as `saveRDS(ascii = TRUE)` writes it."""
    if isinstance(cells[0], str):
        kind, body = 16, [part for text in cells for part in (262153, len(text), text)]
    elif isinstance(cells[0], list):
        kind, body = 19, [part for vector in cells for part in vector]
    else:
        kind, body = 14, cells
    pairs = [part for name, each in attributes.items() for part in (1026, 1, 262153, len(name), name, *each)]
    flags = 512 * bool(attributes) + 256 * ("class" in attributes)
    return [kind + flags, len(cells), *body, *pairs, *([254] if attributes else [])]


def test_dates_and_value_labels_of_an_r_tibble():
    labelled = {
        "labels": r_vector([1, 2], names=r_vector(["male", "female"])),
        "class": r_vector(["haven_labelled", "vctrs_vctr", "double"]),
    }
    columns = [
        r_vector([18262, 18263], **{"class": r_vector(["Date"])}),
        r_vector(
            [1577921400, 0], tzone=r_vector(["Asia/Tokyo"]), **{"class": r_vector(["POSIXct", "POSIXt"])}
        ),
        r_vector([2, 1], **labelled),
    ]
    tibble = {
        "names": r_vector(["day", "moment", "sex"]),
        "row.names": r_vector(["a", "b"]),
        "class": r_vector(["tbl_df", "tbl", "data.frame"]),
    }
    content = lines(*map(str, ["A", 2, 262658, 131840, *r_vector(columns, **tibble)])).encode()
    first = [each.text(0)[:16] for each in read_records(content, "a.rds", Reading()).columns.values()]
    assert first == ["2020-01-01 00:00", "2020-01-02 08:30", "female"]


def test_a_note_over_several_lines_is_one_cell(clean, tmp_path):
    remarks = [f"Seen on round {number},\nthen sent home" for number in range(80)]
    assert_same(read(saved(tmp_path, TABLE.assign(remark=remarks))), clean)


def test_lines_may_be_very_long():
    text = lines(*(",".join(f"{row}{at:0>150}" for at in range(1000)) for row in "ab"))
    assert len(read_records(text.encode(), "a.csv", Reading()).columns) == 1000
