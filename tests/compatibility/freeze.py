"""Freeze the release that is installed beside this Python. See tests/data/frozen/README.md."""

import json
import sys
import tempfile
from pathlib import Path

from tests.compatibility import ledgers, shop
from tests.compatibility.probes import PROBES, SURFACES, observe
from tests.support import DATA, at_home


def main(release):
    (SURFACES / release).mkdir(parents=True)  # fails for a release that is frozen already
    with tempfile.TemporaryDirectory() as name, at_home(name):
        scratch = Path(name).resolve()
        built = shop.build(scratch / "shop")
        for probe in PROBES:
            entries = observe(probe, built, scratch / probe)
            (SURFACES / release / f"{probe}.json").write_text(json.dumps(entries, indent=1, sort_keys=True) + "\n")
        for mode in ("solo", "team"):
            ledgers.freeze(mode, scratch / mode, DATA / "frozen" / f"{release}-{mode}")


if __name__ == "__main__":
    main(*sys.argv[1:])
