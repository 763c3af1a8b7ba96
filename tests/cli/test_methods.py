import re
import subprocess
import sys

import pytest

from cohortbench.commands.methods import listing, markdown
from cohortbench.errors import UserError
from cohortbench.specs import REGISTRY
from tests.support import ROOT

SPECS = [spec for specs in REGISTRY.values() for spec in specs.values()]


def words(text):
    return " ".join(text.replace("`", "").replace("\\|", "|").split())


def test_every_method_is_listed_with_its_options_source_and_differences():
    everything, page = words(listing(None)), words(markdown())
    for spec in SPECS:
        alone = words(listing(spec.name))
        for text in map(words, (spec.name, spec.summary, spec.source, spec.differences, *spec.options)):
            assert text in everything and text in page and text in alone
        assert all(
            words(option.help) in alone and words(option.help) in page for option in spec.options.values()
        )


def test_a_name_on_two_axes_shows_both():
    assert "none (selector)" in listing("none") and "none (resampling)" in listing("none")


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(UserError, match="Did you mean 'metacost'"):
        listing("metacosts")


def test_every_link_on_the_page_leads_to_one_heading():
    page = markdown()
    anchors = [
        re.sub(r"[()]", "", title).lower().replace(" ", "-") for title in re.findall(r"^#+ (.*)", page, re.M)
    ]
    assert [anchors.count(link) for link in re.findall(r"\]\(#(.*?)\)", page)] == [1] * (
        len(SPECS) + len(REGISTRY)
    )


def test_the_committed_page_is_current():
    advice = "Run: cohortbench methods --markdown > docs/methods.md"
    assert (ROOT / "docs" / "methods.md").read_text(encoding="utf-8") == markdown(), advice


def test_listing_loads_no_numerical_library():
    code = (
        "import sys, cohortbench.commands.methods as page; page.listing(None); print('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
