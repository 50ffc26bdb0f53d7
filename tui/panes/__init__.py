"""The numbered panes. To add one, write its module and list it here."""

from .checks import ChecksPane
from .frontier import FrontierPane
from .overview import OverviewPane
from .pane import Pane
from .surfaces import SurfacesPane
from .tools import ToolsPane
from .trials import TrialsPane

PANES: tuple[type[Pane], ...] = (
    OverviewPane,
    SurfacesPane,
    ToolsPane,
    FrontierPane,
    ChecksPane,
    TrialsPane,
)
