"""What a language says of the calls in some code. The fingerprint makes helpers of them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from bicameral.locator.model import Symbol

if TYPE_CHECKING:
    from bicameral.locator.languages.engine.code_file import CodeFile


class Function(NamedTuple):
    """A function, method or constructor of the repository."""

    code: CodeFile
    symbol: Symbol


class Call(NamedTuple):
    """A place where code calls a function or passes one on. The bytes are in the caller's file.

    They hold all that a rename or a move would respell, and no more: `net.is_public` where `net` is a module, a
    package or a class, but only `sign` in `signer.sign`, where `signer` is an object.
    """

    start_byte: int
    end_byte: int
    targets: tuple[Function, ...]  # several where it may be any of them; none where it couldn't be followed
    receiver: str = ""  # `signer`, as the code spells it, for showing a call that couldn't be followed
