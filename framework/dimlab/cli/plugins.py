"""`plugins=[FILE,...]`, which every command takes."""

import re


def take_plugins(argv: list[str]) -> list[str]:
    """Load the files that these arguments name, and return the other arguments."""
    rest = []
    for argument in argv:
        if "--" not in rest and (found := re.fullmatch(r"\+{0,2}plugins=(.*)", argument, re.DOTALL)):
            # Imported only now, as they bring scikit-learn with them.
            from dimlab.config.literal import path_list
            from dimlab.registry.catalogue import load_local

            load_local(path_list(found[1]))
        else:
            rest.append(argument)
    return rest
