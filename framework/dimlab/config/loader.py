"""Hydra's config loader, with a config group for each kind of component."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.utils import setup_globals
from hydra.errors import ConfigCompositionException, HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from dimlab.components.parameters import REQUIRED
from dimlab.config.build import PIPELINE, UNSET, config_keys
from dimlab.config.presets import CONF
from dimlab.config.tree import Tree, flatten, is_plain
from dimlab.errors import InputError, unknown
from dimlab.registry.catalogue import entries

_COMPONENT_KEY = re.compile(rf"(~?)\+*({'|'.join(PIPELINE)}|search)\.([^=]+)(.*)", re.DOTALL)


class Loader(ConfigLoaderImpl):
    """Accepts any `reducer.*` key and the like: which components have it shows only in the whole sweep."""

    def __init__(self, config_dir: str | None = None) -> None:
        version.setbase("1.3")
        setup_globals()
        _store_groups()
        search_path = create_config_search_path(f"file://{CONF}")
        if config_dir is not None:
            if not os.path.isdir(config_dir):
                raise InputError(f"--config-dir must name a folder, and {config_dir!r} is not one.")
            folder = f"file://{os.path.abspath(config_dir)}"
            search_path.prepend("command-line", folder, anchor=SearchPathQuery(provider="schema"))
        super().__init__(search_path)

    def load_configuration(
        self,
        config_name: str | None,
        overrides: list[str],
        run_mode: RunMode,
        from_shell: bool = True,
        validate_sweep_overrides: bool = True,
    ) -> DictConfig:
        lenient, removed = [], []
        for override in overrides:
            if not (match := _COMPONENT_KEY.fullmatch(override)):
                lenient.append(override)
            elif match[1]:
                removed.append((match[2], match[3]))
            else:
                lenient.append(f"++{override.lstrip('+')}")
        try:
            config = super().load_configuration(
                config_name, lenient, run_mode, from_shell, validate_sweep_overrides
            )
        except MissingConfigException as error:
            group, _, name = (error.missing_cfg_file or "").rpartition("/")
            if not (group and error.options):
                raise
            raise unknown(group, name, error.options) from error
        except ConfigCompositionException as error:
            match = re.match(r"Could not override '([^']*)'\.\s+To append", str(error))
            if not match or match[1] in PIPELINE or is_for_hydra(match[1]):
                raise
            defaults = super().load_configuration(config_name, [], run_mode)
            raise unknown_key(match[1], plain(defaults)) from error
        except (
            ValueError,
            TypeError,
            OSError,
        ) as error:  # Hydra's errors for a file or group of the wrong type
            raise InputError(f"Cannot compose the config: {error}") from error

        with open_dict(config):
            for kind, key in removed:
                config.get(kind, {}).pop(key, None)
        config.hydra.overrides.task = [override for override in overrides if not is_for_hydra(override)]
        config.hydra.job.override_dirname = _raw(config.hydra.job)["override_dirname"].replace("++", "")
        return config


def is_for_hydra(override: str) -> bool:
    return override.lstrip("+~").startswith(("hydra.", "hydra/"))


def plain(config: DictConfig, resolve: bool = False) -> Tree:
    """The config as plain data, without Hydra's own part."""
    job = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    return resolved(_raw(job)) if resolve else _raw(job)


def resolved(tree: Tree) -> Tree:
    """With `${...}` filled in. OmegaConf is slow, so a tree without any is returned as it is."""
    if "${" not in repr(tree):
        return tree
    return cast(Tree, OmegaConf.to_container(OmegaConf.create(tree), resolve=True))


def unknown_key(key: str, tree: Tree) -> InputError:
    return unknown(
        "key", key, {*flatten(tree), *PIPELINE, "experiment"} - {key, *(f"{k}.name" for k in PIPELINE)}
    )


@contextmanager
def plain_errors() -> Iterator[None]:
    """Report the errors of Hydra, OmegaConf and YAML as mistakes in the input."""
    try:
        yield
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        message = str(error) or str(error.__cause__)
        message = re.split(r"\n\s*(?:full_key:|See https://|Config search path:|Search path:)", message)[0]
        if override := getattr(error, "override", None):
            message = f"Cannot read {override!r}: {message}. Write KEY=VALUE, and quote text: \"KEY='a b'\"."
        raise InputError(message.strip()) from error


def _raw(config: DictConfig) -> Tree:
    return cast(Tree, OmegaConf.to_container(config))


def _store_groups() -> None:
    """An option for each component, holding its constructor's defaults."""
    for kind in PIPELINE:
        for name, entry in entries(kind).items():
            keys = config_keys(kind, name, importing=False)
            defaults = {key: parameter.default for key, parameter in keys.items()}
            node = {
                key: UNSET if default is REQUIRED else None if key == "random_state" else default
                for key, default in defaults.items()
                if default is REQUIRED or is_plain(default)
            }
            ConfigStore.instance().store(name, {"name": name, **node}, group=kind, provider=entry.plugin)
