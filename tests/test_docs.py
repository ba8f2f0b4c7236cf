"""The Python examples in the manual run as printed, and its lists are complete."""

import re

import pytest

from dimlab.cli.main import main
from dimlab.registry.catalogue import entries


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_run(page, checkout, capsys):
    examples = re.findall(r"```python\n(.*?)```", (checkout / page).read_text(encoding="utf-8"), re.DOTALL)
    exec("\n".join(examples), {})
    printed = capsys.readouterr().out
    assert "kfda" in printed
    assert not re.search("failed|skipped|<NA>", printed)


def test_the_reference_is_current(checkout, capsys):
    assert main(["list", "--markdown"]) == 0
    page = (checkout / "docs/reference.md").read_text(encoding="utf-8")
    assert page == capsys.readouterr().out, "Run: dimlab list --markdown > docs/reference.md"


def test_the_table_of_methods_has_every_reducer(checkout):
    page = (checkout / "docs/methods.md").read_text(encoding="utf-8")
    listed = dict(re.findall(r"^\| `(\w+)` \| (yes|no) \|", page, re.MULTILINE))
    assert listed == {name: "yes" if e.cls.supervised else "no" for name, e in entries("reducer").items()}


def test_links_between_pages_lead_somewhere(checkout):
    for page in [checkout / "README.md", *checkout.glob("docs/**/*.md")]:
        for target in re.findall(
            r"\]\((?!https?:)([\w./-]+\.\w+)(?:#.*?)?\)", page.read_text(encoding="utf-8")
        ):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
