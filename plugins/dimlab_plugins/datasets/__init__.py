"""Named data sets."""

from dimlab.authoring import Dataset, hookimpl
from dimlab_plugins.datasets.bundled import BreastCancer, Digits, Iris, Wine
from dimlab_plugins.datasets.cai import COIL20, ORL32, Yale32, YaleB
from dimlab_plugins.datasets.faces import ORL, Yale
from dimlab_plugins.datasets.file import File
from dimlab_plugins.datasets.generated import RandomClasses, SwissRoll
from dimlab_plugins.datasets.handwriting import MNIST, USPS
from dimlab_plugins.datasets.radar import MSTAR
from dimlab_plugins.datasets.scenes import IndianPines, SalinasA
from dimlab_plugins.datasets.uci import (
    BreastCancerWisconsin,
    Credit,
    German,
    Glass,
    Ionosphere,
    Landsat,
    Letter,
    Pendigits,
    Segment,
    Sonar,
    Vehicle,
)

__all__ = [
    "COIL20",
    "MNIST",
    "MSTAR",
    "ORL",
    "ORL32",
    "USPS",
    "BreastCancer",
    "BreastCancerWisconsin",
    "Credit",
    "Digits",
    "File",
    "German",
    "Glass",
    "IndianPines",
    "Ionosphere",
    "Iris",
    "Landsat",
    "Letter",
    "Pendigits",
    "RandomClasses",
    "SalinasA",
    "Segment",
    "Sonar",
    "SwissRoll",
    "Vehicle",
    "Wine",
    "Yale",
    "Yale32",
    "YaleB",
]


@hookimpl
def dimlab_datasets() -> dict[str, type[Dataset]]:
    return {
        "digits": Digits,
        "wine": Wine,
        "iris": Iris,
        "breast_cancer": BreastCancer,
        "orl": ORL,
        "yale": Yale,
        "orl_32": ORL32,
        "yale_32": Yale32,
        "yale_b": YaleB,
        "coil20": COIL20,
        "swiss_roll": SwissRoll,
        "random_classes": RandomClasses,
        "usps": USPS,
        "mnist": MNIST,
        "mstar": MSTAR,
        "ionosphere": Ionosphere,
        "sonar": Sonar,
        "glass": Glass,
        "breast_cancer_wisconsin": BreastCancerWisconsin,
        "german": German,
        "credit": Credit,
        "segment": Segment,
        "vehicle": Vehicle,
        "landsat": Landsat,
        "letter": Letter,
        "pendigits": Pendigits,
        "indian_pines": IndianPines,
        "salinas_a": SalinasA,
        "file": File,
    }
