"""Finding decisions and code: search, preflight, briefs and suggestions."""

from bicameral.ledger.search.ranking import RELEVANT
from bicameral.ledger.search.rejections import proposed_again
from bicameral.server.workspace.search.as_typed import PLAIN_LETTERS, holding_every_word, searchable
from bicameral.server.workspace.search.briefing import brief, gap_review
from bicameral.server.workspace.search.by_words import (
    DEFAULT_LIMIT,
    DEFAULT_MIN_CONFIDENCE,
    ids_matching,
    search,
    search_json,
    supersession_candidates,
)
from bicameral.server.workspace.search.locating import (
    MAX_LIMIT,
    extract_symbols,
    get_neighbors,
    locate,
    search_code,
    validate_symbols,
)
from bicameral.server.workspace.search.preflight import RecentChecks, preflight, preflight_without_index
from bicameral.server.workspace.search.suggested_rules import SuggestedRule, suggest_rules
from bicameral.server.workspace.search.suggestions import Suggestion, decisions_json, suggest, suggest_if_indexed
