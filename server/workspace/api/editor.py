"""An editor's buffers, and all that it shows of them."""

from bicameral.server.workspace.restoring.restoration import Replacement, Restoration, restoration
from bicameral.server.workspace.unsaved.buffer_snapshot import BufferSnapshot
from bicameral.server.workspace.unsaved.editing import Editing
from bicameral.server.workspace.unsaved.lost_code import lost_name, lost_regions, may_be_gone, stand_ins
from bicameral.server.workspace.unsaved.overview import Marked, Overview, Scene
from bicameral.server.workspace.unsaved.readying import long_regions_in, ready_for_typing
from bicameral.server.workspace.unsaved.selections import Selection
