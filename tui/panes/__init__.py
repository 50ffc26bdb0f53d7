"""The numbered panes. To add one, write its module and list it here."""

from .checks import ChecksPane
from .compare import ComparePane
from .frontier import FrontierPane
from .live import LivePane
from .overview import OverviewPane
from .pane import Pane
from .surfaces import SurfacesPane
from .tools import ToolsPane
from .triage import TriagePane
from .trials import TrialsPane

_IN_ORDER = (
    OverviewPane,
    SurfacesPane,
    ToolsPane,
    FrontierPane,
    ChecksPane,
    TrialsPane,
    TriagePane,
    LivePane,
    ComparePane,
)
PANES: dict[int, type[Pane]] = {pane.NUMBER: pane for pane in _IN_ORDER}
