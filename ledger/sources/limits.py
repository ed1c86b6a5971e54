"""How large a source may be. Each limit is checked before the work that it bounds."""

from bicameral.ledger.sources.model import SourceError

MEGABYTE = 1024 * 1024
MAX_TEXT_BYTES = 10 * MEGABYTE
MAX_FILE_BYTES = 50 * MEGABYTE  # A .docx with its pictures, packed or unpacked.
MAX_ARCHIVE_BYTES = 500 * MEGABYTE  # Unpacked.
MAX_FILES = 100_000


def check_size(size: int, limit: int, what: str = "it is") -> None:
    if size > limit:
        raise SourceError(
            f"{what} {size / MEGABYTE:,.1f} MB, over the limit of {limit // MEGABYTE} MB; split it or ingest a part"
        )


def check_count(files: int) -> None:
    if files > MAX_FILES:
        raise SourceError(f"it holds over {MAX_FILES:,} files, which is the limit; ingest a part of it")
