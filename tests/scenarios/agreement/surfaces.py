"""The language server, the MCP server and the dashboard on one repository, each held to what `list --json` says."""

import json
import shutil
from contextlib import ExitStack, suppress

from tests.dashboard_client import Site
from tests.lsp_client import Editor
from tests.mcp_client import Sidecar
from tests.support import eventually, running

DECISION_FIELDS = ("status", "drift_evidence", "findings")
REGION_FIELDS = ("region_id", "file_path", "symbol", "lines", "content_hash", "status", "note", "last_verdict")


def essentials(decisions):
    """What every surface must say alike, by decision."""
    return {
        each["decision_id"]: {name: each[name] for name in DECISION_FIELDS}
        | {"code_regions": [{name: region[name] for name in REGION_FIELDS} for region in each["code_regions"]]}
        for each in decisions
    }


def listed(repo):
    return essentials(repo.json("list")["decisions"])


def regions_of(decisions):
    return {(name, region["region_id"]): region for name, each in decisions.items() for region in each["code_regions"]}


def drifted(decisions):
    """An open question doesn't drift, whatever becomes of its code."""
    regions = regions_of({name: each for name, each in decisions.items() if each["status"] == "drifted"})
    return {key: region for key, region in regions.items() if region["status"] == "drifted"}


def without_caches(repo, root):
    """A copy that has kept only the ledger."""
    copy = repo.copy(root, ignore=shutil.ignore_patterns("bicameral"))
    # A server may be writing to a cache just now. Nothing is writing to the journal.
    for file in (repo.root / ".git/bicameral").glob("journal.sqlite3*"):
        with suppress(FileNotFoundError):
            copy.write({file.relative_to(repo.root): file.read_bytes()})
    return copy


def assert_check_agrees(repo, decisions):
    failing = drifted(decisions)
    outcome = json.loads(repo.run("check", "--format", "json", status=int(bool(failing))).stdout)
    assert essentials(outcome["decisions"]) == {name: decisions[name] for name, _ in failing}
    assert {
        (each["decision_id"], each["region_id"]): {name: each[name] for name in REGION_FIELDS}
        for each in outcome["findings"]
    } == failing
    listed_findings = [each for name, _ in failing for each in decisions[name]["findings"] if each["code"] == "drifted"]
    for each in outcome["findings"]:
        assert {name: each[name] for name in listed_findings[0]} in listed_findings


def comes_to_hold(assertion):
    def holds():
        with suppress(AssertionError):
            assertion()
            return True

    with suppress(AssertionError):
        eventually(holds)
        return
    assertion()  # to fail with what differs


class Surfaces(ExitStack):
    def __init__(self, repo):
        super().__init__()
        self.repo = repo
        self._open_paths = set()

    def start(self):
        self.editor, self.sidecar, self.site = (
            self.enter_context(running(kind(self.repo.root))) for kind in (Editor, Sidecar, Site)
        )
        return self

    def judge(self, surface, shown, verdict):
        if surface == "cli":
            self.repo.run("resolve", shown["decision_id"], shown["region_id"], "--verdict", verdict)
        elif surface == "lsp":
            self.editor.command("bicameral.resolve", shown | {"verdict": verdict})
        else:
            verdicts = [shown | {"verdict": verdict, "confidence": "high", "explanation": "Read it"}]
            assert self.sidecar.call("bicameral_resolve_compliance", phase="drift", verdicts=verdicts)["rejected"] == []

    def judge_cause(self, surface, cause):
        """Gives the decisions that were judged."""
        if surface == "cli":
            reply = self.repo.json("resolve", "--cause", cause, "--verdict", "compliant")
        else:
            reply = self.editor.command("bicameral.resolveCause", {"cause": cause, "verdict": "compliant"})
        return {each["decision_id"] for each in reply["decisions"]}

    def show_in_editor(self, paths):
        """Have just these files open, as they are on disk. The server learns of the others by watching."""
        for path in sorted(self._open_paths - paths):
            self.editor.close(path)
        for path in sorted(paths):
            (self.editor.change if path in self._open_paths else self.editor.open)(path, self.repo.read(path))
        self._open_paths = paths

    def assert_agree(self, decisions, paths):
        self._assert_mcp_agrees(decisions)
        self._assert_dashboard_agrees(decisions)
        # It catches up by itself, in its own time.
        comes_to_hold(lambda: self._assert_editor_agrees(decisions, paths))

    def _assert_mcp_agrees(self, decisions):
        replies = [self.sidecar.call("bicameral_history")]
        while page := replies[-1]["next_page"]:
            replies.append(self.sidecar.call("bicameral_history", page=page))
        features = [feature for reply in replies for feature in reply["features"]]
        assert essentials(each for feature in features for each in feature["decisions"]) == decisions
        for path in {region["file_path"] for region in drifted(decisions).values()}:
            if (self.repo.root / path).exists():
                about = essentials(self.sidecar.call("bicameral_drift", file_path=path)["decisions"])
                assert about == {name: decisions[name] for name in about}
                assert {name for (name, _), each in regions_of(decisions).items() if each["file_path"] == path} <= {
                    *about
                }

    def _assert_dashboard_agrees(self, decisions):
        rows = self.site.json("/api/decisions")["decisions"]
        assert {each["decision_id"]: each["status"] for each in rows} == {
            name: each["status"] for name, each in decisions.items()
        }
        assert essentials(self.site.json(f"/api/decisions/{name}") for name in decisions) == decisions

    def _assert_editor_agrees(self, decisions, paths):
        assert essentials(self.editor.request("bicameral/decisions", {})["decisions"]) == decisions
        assert self._lenses(paths) == {
            (
                *key,
                each["file_path"],
                each["lines"][0],
                each["status"] if decisions[key[0]]["status"] != "gap" else "gap",
            )
            for key, each in regions_of(decisions).items()
            if self._is_there(each)
        }
        marks = [each for published in list(self.editor.published.values()) for each in published["diagnostics"]]
        self._assert_findings_are_marked(decisions)
        marks = [each for each in marks if each["code"] == "drifted"]
        assert {(each["data"]["decision_id"], each["data"]["region_id"]) for each in marks} == set(drifted(decisions))
        for each in marks:
            note = drifted(decisions)[each["data"]["decision_id"], each["data"]["region_id"]]["note"]
            assert set(each["message"].partition(" — ")[2].split("; ")) <= set(note.split("; "))

    def _assert_findings_are_marked(self, decisions):
        """Each finding is a diagnostic at its place, and no diagnostic is of another finding."""
        shown = {
            (
                each["code"],
                each["data"]["decision_id"],
                each["data"]["region_id"],
                uri,
                each["range"]["start"]["line"] + 1,
            )
            for uri, published in list(self.editor.published.items())
            for each in published["diagnostics"]
            if each["code"] in ("drifted", "pending", "gap")
        }
        expected = {
            (
                each["code"],
                name,
                each["region_id"],
                self.editor.uri(each["place"]["file_path"]),
                each["place"]["lines"][0],
            )
            for name, decision in decisions.items()
            for each in decision["findings"]
        }
        assert expected <= shown
        assert {each[:3] for each in shown} == {each[:3] for each in expected}

    def _lenses(self, paths):
        found = set()
        for path in paths:
            for lens in self.editor.request("textDocument/codeLens", {"textDocument": {"uri": self.editor.uri(path)}}):
                [about], status = lens["command"]["arguments"], lens["command"]["title"].split()[1]
                found.add((about["decision_id"], about["region_id"], path, lens["range"]["start"]["line"] + 1, status))
        return found

    def _is_there(self, region):
        file = self.repo.root / region["file_path"]
        return file.exists() and f"def {region['symbol']}(" in file.read_text()
