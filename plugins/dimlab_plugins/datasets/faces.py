"""Face databases."""

import zlib
from zipfile import BadZipFile, ZipFile

import numpy as np

from dimlab import InputError
from dimlab.authoring import Data
from dimlab.reading.images import ImageDataset, decode
from dimlab.reading.locate import locate

_ORL_SOURCE = "https://cam-orl.co.uk/facedatabase.html"
_ORL_CREDIT = (
    "Olivetti Research Laboratory, later AT&T Laboratories Cambridge. F. Samaria and A. Harter, "
    "Parameterisation of a stochastic model for human face identification, 1994."
)
_ORL_FACES = [(person, f"s{person}/{shot}.pgm") for person in range(1, 41) for shot in range(1, 11)]
_ORL_CHECKSUM = 0xF48789F8  # CRC-32 of the pixels, in that order


class ORL(ImageDataset):
    """400 photographs of 112 x 92 pixels, 10 of each of 40 people: the ORL (AT&T) faces."""

    def load(self) -> Data:
        path = locate("orl/att_faces.zip", source=_ORL_SOURCE)
        damaged = InputError(f"{path} is not an intact copy of the ORL faces. Get it from {_ORL_SOURCE}.")
        try:
            with ZipFile(path) as archive:
                # Copies differ in the folder above the people's folders.
                members = {"/".join(name.split("/")[-2:]): name for name in archive.namelist()}
                images = [decode(archive.read(members[name]), f"{path}: {name}") for _, name in _ORL_FACES]
        except (BadZipFile, KeyError, OSError, zlib.error) as error:
            raise damaged from error
        # Copies with rewritten line endings circulate. They decode without error, to wrong pixels.
        if zlib.crc32(b"".join(image.tobytes() for image in images)) != _ORL_CHECKSUM:
            raise damaged
        people = np.array([person for person, _ in _ORL_FACES])
        return self.from_images(np.stack(images), people, white=255, name="orl", credit=_ORL_CREDIT)
