"""The wording of rules and their violations, for every surface."""

from bicameral.ledger.model import Decision
from bicameral.ledger.text import counted, one_line
from bicameral.server.workspace.status.rule_reports import RuleReport, Violation

_CODE_CHARACTERS = 80


def what_is_violated(rule: RuleReport, violation: Violation) -> str:
    """One phrase, without the decision's own words or the place."""
    terms, hit = rule.terms, violation.breach.hit
    value, code = one_line(terms.value, _CODE_CHARACTERS), one_line(violation.text, _CODE_CHARACTERS)
    if rule.failure:
        return f"the rule can't be run, so nothing was checked. {rule.failure}"
    if violation.problem:
        return f"this file can't be held to the rule ({rule.label}), because {violation.problem}"
    return {
        "forbid-use": f"uses {hit.subject or code}" + _ruled_out(value, hit.subject),
        "forbid": f"`{code}` matches the forbidden pattern `{value}`",
        "require": f"has no code that matches `{value}`",
        "each": f"`{code}` doesn't hold `{terms.must}`",
        "forbid-text": f"has the forbidden text `{code}`",
        "require-text": f"has no text that matches `{value}`",
        "forbid-dependency": f"depends on {hit.subject or code}" + _ruled_out(value, hit.subject),
        "require-dependency": f"doesn't depend on {value}",
        "yaml": f"`{code}` matches the {terms.name}",
    }[terms.form]


def note_on_rule(rule: RuleReport) -> str:
    """What to say beside its status."""
    if rule.failure:
        return f"it can't be run. {rule.failure}"
    if rule.status == "pending":
        return "it covers no file here"
    counts = {"waived": len(rule.debt), "mended since waived": len(rule.spent_waivers)}
    violations = [counted(len(rule.unwaived), "violation")] if rule.unwaived else []
    debt = [f"{count:,} {words}" for words, count in counts.items() if count]
    return ", ".join([*violations, f"{counted(rule.files_covered, 'file')} covered", *debt])


def decided_by(decision: Decision) -> str:
    """For someone who has just broken it, and wants to know whom to ask."""
    if decision.signoff:
        who = f"ratified by {decision.signoff.signer}"
    elif decision.source.speakers:
        who = f"decided by {', '.join(decision.source.speakers)}"
    else:
        who = f"recorded by {decision.recorded.author}"
    return f"{who} in {decision.source.ref}" if decision.source.ref and not decision.signoff else who


def _ruled_out(name: str, subject: str) -> str:
    return ", which is forbidden here" if name.lower() == subject.lower() else f", and {name} is forbidden here"
