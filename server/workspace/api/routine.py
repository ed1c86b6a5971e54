"""What commands and servers do along the way. Every command imports this, so it stays light."""

from bicameral.server.workspace.upkeep.team_routine import (
    catch_up_with_team,
    unpushed_event_files,
    unshared_event_files,
    unstaged_event_files,
)
from bicameral.server.workspace.upkeep.usage import clear_usage, counting_usage, usage_summary
