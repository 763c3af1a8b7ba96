import io
import os
import pickle
import re
import subprocess
import sys
import warnings
from dataclasses import replace

import matplotlib
import pytest
from PIL import Image

from tests.report.figures.samples import FOREIGN, figures
from tests.support import ROOT

FORMATS = ("svg", "pdf", "tiff", "png")


@pytest.mark.parametrize("figure", figures("age"), ids=lambda figure: figure.name)
def test_a_figure_has_one_size_in_every_format(figure):
    points = [float(each) for each in re.search(r'viewBox="0 0 (\S+) (\S+)"', figure.svg).groups()]
    pdf = pickle.loads(pickle.dumps(figure)).saved("pdf")  # as `export` hands it to a worker
    assert [float(each) for each in re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+)", pdf).groups()] == points
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf
    tiff = Image.open(io.BytesIO(figure.saved("tiff", dpi=600)))
    assert (tiff.format, tiff.info["dpi"], tiff.info["compression"]) == ("TIFF", (600, 600), "tiff_lzw")
    assert tiff.size == pytest.approx([each * 600 / 72 for each in points], abs=1)
    assert tiff.convert("L").getextrema()[0] < 64


def test_letters_that_the_font_lacks_raise_no_warning(caplog, capfd):
    with warnings.catch_warnings(action="error"):
        for format in FORMATS:
            figures(FOREIGN)[0].saved(format)
    assert (caplog.text, *capfd.readouterr()) == ("", "", "")


def test_another_process_at_another_time_saves_the_same_bytes():
    code = (
        "import sys; from tests.report.figures.samples import figures\n"
        f"for format in {FORMATS}: sys.stdout.buffer.write(figures('age')[0].saved(format))"
    )
    elsewhere = os.environ | {"SOURCE_DATE_EPOCH": "0", "PYTHONHASHSEED": "1"}
    theirs = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=elsewhere)
    assert theirs == b"".join(figures("age")[0].saved(format) for format in FORMATS)


def test_a_users_matplotlib_settings_neither_count_nor_change():
    figure = figures("age")[0]
    with matplotlib.rc_context({"text.usetex": True, "savefig.bbox": "tight", "font.size": 20}):
        saved = figure.saved("svg")
        assert matplotlib.rcParams["font.size"] == 20
    assert saved == figure.svg.encode()


def test_like_figures_share_no_id_and_refer_only_to_their_own():
    ids = []
    for figure in figures("age"):
        for svg in (figure.svg, replace(figure, name=f"another {figure.name}").svg):
            ids += (own := re.findall(r' id="([^"]+)"', svg))
            assert set(re.findall(r'(?:url\(|href=")#(\w+)', svg)) <= set(own)
    assert len(set(ids)) == len(ids) > 0
