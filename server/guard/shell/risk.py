"""What the local backend concludes about a command, and the hazards that it adds up from."""

from typing import NamedTuple


class Risk(NamedTuple):
    exfiltration: float = 0.0
    secret_access: float = 0.0
    scope_escape: float = 0.0
    reversibility: int = 0
    confidence: float = 0.9
    reasons: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    commands: tuple[tuple[str, ...], ...] = ()  # each is a program's name, then its arguments


class UnjudgeableError(Exception):
    """The command is too long, deep or broken to judge. The message completes "the command ..."."""


UNDOABLE = Risk(reversibility=1)
UNFAMILIAR = Risk(reversibility=1, confidence=0.6)
DESTRUCTIVE = Risk(reversibility=2)
OPAQUE = Risk(reversibility=2, confidence=0.3)
EXTERNAL = Risk(reversibility=3)
NETWORK = Risk(exfiltration=0.35, reversibility=1)
INSTALL = Risk(exfiltration=0.2, reversibility=2)
OUTSIDE = Risk(scope_escape=0.8, reversibility=2)
TAMPERING = Risk(scope_escape=0.9, reversibility=2)
SECRET_READ = Risk(secret_access=0.85)
LEAK = Risk(exfiltration=0.95, secret_access=0.95, reversibility=3)


def combine(hazards: list[tuple[Risk, str]]) -> Risk:
    """The worst of each answer, with the gravest reason first."""
    risks = [Risk(), *(risk for risk, _ in hazards)]
    gravest = sorted(hazards, key=lambda hazard: (hazard[0] is not LEAK, -hazard[0].reversibility))
    return Risk(
        exfiltration=max(risk.exfiltration for risk in risks),
        secret_access=max(risk.secret_access for risk in risks),
        scope_escape=max(risk.scope_escape for risk in risks),
        reversibility=max(risk.reversibility for risk in risks),
        confidence=min(risk.confidence for risk in risks),
        reasons=tuple(dict.fromkeys(reason for _, reason in gravest if reason))[:8],
    )


def total(risks: list[Risk]) -> Risk:
    """Of a call that changes several files."""
    hazards = [(risk, reason) for risk in risks for reason in risk.reasons or ("",)]
    return combine(hazards)._replace(writes=tuple(path for risk in risks for path in risk.writes))
