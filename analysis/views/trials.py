from ..view import View

TRIALS = View(
    "trials",
    "a row per trial",
    by=(),
    columns={},
    query=lambda request: request.trials,
    order=(),
    rows=lambda scope: scope.with_controls().trials,
    brief=("task", "config", "variant", "trial", "outcome", "cost", "seconds"),
    explains=True,
)
