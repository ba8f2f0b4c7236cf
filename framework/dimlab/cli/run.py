"""`dimlab run`: Hydra's flags. Its own parser fails on Python 3.14, and refuses `-m` between keys."""

from argparse import ArgumentParser

from dimlab.config.application import run_application


def main(argv: list[str]) -> int:
    parser = ArgumentParser(prog="dimlab run", usage="%(prog)s [-m] KEY=VALUE ...", add_help=False)
    parser.add_argument(
        "overrides", nargs="*", help="KEY=VALUE sets a key, +KEY=VALUE adds one, ~KEY drops one"
    )
    parser.add_argument("--help", "-h", action="store_true", help="Show this help")
    parser.add_argument("--hydra-help", action="store_true", help="Show Hydra's help")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--multirun", "-m", action="store_true", help="Run every combination of the values")
    action.add_argument(
        "--cfg", "-c", choices=["job", "hydra", "all"], help="Show the config [job|hydra|all]"
    )
    action.add_argument(
        "--info",
        "-i",
        nargs="?",
        const="all",
        choices=["all", "config", "defaults", "defaults-tree", "plugins", "searchpath"],
        help="Show how Hydra is set up",
    )
    parser.add_argument("--resolve", action="store_true", help="With --cfg, resolve interpolations")
    parser.add_argument("--package", "-p", help="With --cfg, show only this part")
    parser.add_argument("--config-dir", "-cd", help="Also look for configs and experiments in this folder")
    parser.add_argument("--config-name", "-cn", default="config", help="Start from this config file")
    return run_application(parser, parser.parse_intermixed_args(argv))
