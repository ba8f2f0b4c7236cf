"""The folder of YAML files that ships with dimlab, and the preset studies in it."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries `conf` inside the package; a checkout keeps it at the top.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"


def presets() -> dict[str, str]:
    """Each preset's summary, which is the comment below its `@package` line."""
    return {
        path.stem: path.read_text(encoding="utf-8").splitlines()[1].removeprefix("# ")
        for path in sorted((CONF / "experiment").glob("*.yaml"))
    }
