"""An editor's buffers, and all that it shows of them."""

from bicameral.server.workspace.unsaved.editing import Editing
from bicameral.server.workspace.unsaved.overview import Marked, Overview, Scene
from bicameral.server.workspace.unsaved.restoring import Replacement, restoration
