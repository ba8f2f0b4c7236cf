"""The Python examples in the manual run as printed."""

import re

import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_run(page, checkout, capsys):
    examples = re.findall(r"```python\n(.*?)```", (checkout / page).read_text(encoding="utf-8"), re.DOTALL)
    exec("\n".join(examples), {})
    printed = capsys.readouterr().out
    assert "kfda" in printed
    assert not re.search("failed|skipped|<NA>", printed)
