"""Released packages to measure on, downloaded once into .tools/corpora."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CORPORA = Path(__file__).parent.parent.parent / ".tools" / "corpora"


def fetch(spec):
    """The unpacked folder for `wheel:django==5.2`, `sdist:django==5.1.4`, `npm:fastify@5.2.0` or `deb:NAME=VERSION`.

    Callers copy it before they change it.
    """
    kind, _, package = spec.partition(":")
    target = CORPORA / f"{kind}-{package}".replace("/", "-").replace("==", "-").replace("=", "-")
    if not target.exists():
        CORPORA.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CORPORA) as scratch:
            unpacked = _download(kind, package, Path(scratch))
            if not target.exists():
                unpacked.rename(target)
    return target


def _download(kind, package, scratch):
    pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps"]
    command = {
        "wheel": [*pip, "--only-binary", ":all:", package],
        "sdist": [*pip, "--no-binary", package.partition("==")[0], package],
        "npm": ["npm", "pack", "--silent", package],
        "deb": ["apt-get", "download", package],
    }[kind]
    done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"can't download {package}: {done.stderr}")
    [archive] = scratch.iterdir()
    unpacked = scratch / "unpacked"
    if kind == "deb":
        subprocess.run(["dpkg-deb", "-x", archive, unpacked], check=True)
    elif kind == "wheel":
        shutil.unpack_archive(archive, unpacked, "zip")
    else:
        shutil.unpack_archive(archive, unpacked, filter="data")
        [unpacked] = unpacked.iterdir()
    return unpacked
