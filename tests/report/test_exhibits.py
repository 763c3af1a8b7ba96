from cohortbench.report.exhibits import exhibit_files
from cohortbench.report.page.layout import MOST_ROWS, shown
from cohortbench.report.tables.table import TextTable


def test_files_stay_distinct_and_inside_their_folder():
    names = ["a b", "a_b", "A_b", "a/b", "../a", "é" * 300, "è" * 300, "a_b"]
    paths = [path for path, _ in exhibit_files(TextTable(name, "", ["x"], [[1]]) for name in names)]
    assert len({path.casefold() for path in paths}) == 3 * len(names)
    assert all(path.count("/") == 1 and ".." not in path and len(path) < 200 for path in paths)


def test_a_table_cut_short_on_the_page_says_where_the_rest_is():
    table = shown(TextTable("kept", "", ["x"], [[at] for at in range(5000)]))
    assert len(table.rows) == MOST_ROWS
    assert "tables/kept.csv" in table.notes[-1]
