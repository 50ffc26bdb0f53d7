"""The made-up benchmark: its tasks, and the agents that try them. No model here is real."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    id: str
    label: str
    harness: str
    model: str
    skill: float
    """Log-odds of solving an average task with docs."""
    prices: tuple[float, float]
    """Dollars per million input and output tokens."""
    seconds_per_call: float
    effort: str | None = None


@dataclass(frozen=True)
class Check:
    name: str
    context: str
    """What the verifier prints when it passes."""
    complaint: str


@dataclass(frozen=True)
class Task:
    stage: str
    surface: str
    number: int
    topic: str
    difficulty: float

    @property
    def id(self) -> str:
        return f"{self.stage}-{self.surface}-{self.number:03}-{self.topic}"


CONFIGS = (
    Config(
        "claude-code-aster-3", "Claude Code × Aster 3", "claude-code", "aster-3", 4.3, (5, 25), 7
    ),
    Config(
        "claude-code-birch-3", "Claude Code × Birch 3", "claude-code", "birch-3", 2.9, (3, 15), 5
    ),
    Config("codex-cedar-high", "Codex × Cedar (high)", "codex", "cedar", 3.3, (4, 24), 10, "high"),
    Config("codex-cedar-low", "Codex × Cedar (low)", "codex", "cedar", 2.1, (4, 24), 6, "low"),
    Config("opencode-dune-pro", "OpenCode × Dune Pro", "opencode", "dune-pro", 3.2, (0.6, 2.4), 13),
    Config("opencode-elm-mini", "OpenCode × Elm Mini", "opencode", "elm-mini", 1.2, (0.1, 0.3), 4),
)

REPORTED_ERROR_RATES = {"claude-code": 0.04, "codex": 0.16, "opencode": 0.01}
"""Far apart, because each harness counts different things as errors."""

GRADER_BUG = Task("build", "schema", 1, "split-addresses", 0.2)
"""Its last check refuses a right answer that is worded in lower case."""
PICKY_COMPLAINT = (
    'rollback message: expected "Dropped column Region" but found "dropped column region"'
)
HARD_BUT_FAIR = Task("build", "jobs", 2, "webhook-retries", 3.9)

TASKS = (
    Task("build", "cli", 1, "export-invoices", -1.5),
    Task("build", "cli", 2, "bulk-rename", -0.5),
    Task("build", "api", 1, "cursor-pagination", 0.3),
    Task("build", "api", 2, "idempotent-refunds", 1.8),
    Task("build", "jobs", 1, "nightly-digest", 0.4),
    HARD_BUT_FAIR,
    GRADER_BUG,
    Task("investigate", "cli", 1, "find-stale-tokens", -1.2),
    Task("investigate", "api", 1, "slow-search", -0.3),
    Task("investigate", "schema", 1, "orphaned-orders", -0.8),
    Task("investigate", "jobs", 1, "double-charges", 1.1),
    Task("operate", "cli", 1, "rotate-keys", -2.0),
    Task("operate", "schema", 1, "backfill-totals", 0.6),
    Task("operate", "jobs", 1, "drain-queue", 0.0),
    Task("resolve", "api", 1, "timezone-drift", 1.3),
    Task("resolve", "cli", 1, "broken-quoting", -0.4),
    Task("resolve", "schema", 1, "lossy-migration", 2.2),
    Task("resolve", "jobs", 1, "rate-limit-storm", 0.9),
)

THINGS = ("orders", "refunds", "invoices", "payouts", "customers", "coupons")
"""What a complaint is about. On any one task, each config stumbles over its own."""

_COMPILES = Check("compiles", "type check clean", "type check failed: {path}/src/{thing}.ts:{n}")
CHECKS = {
    "cli": (
        Check("answer_written", "answer.json read", "cannot open '{path}/{thing}.json': ENOENT"),
        Check("well_formed", "answer has every field", "answer is missing the field `{thing}`"),
        Check("row_count", "all rows present", "expected 48 {thing}, found {n}"),
        Check("values", "values match", "row {id} of {thing} differs: it is off by {n} cents"),
    ),
    "api": (
        _COMPILES,
        Check("route_exists", "route mounted", "no route matches POST v2/{thing}"),
        Check("happy_path", "200 on a valid request", "request {id} for {thing} failed with 500"),
        Check("edge_cases", "edge cases hold", "expected [] for a page of no {thing}, got null"),
        Check("old_clients", "v1 clients still work", "v1 response for {thing} is missing `next`"),
    ),
    "jobs": (
        _COMPILES,
        Check("registered", "job registered", 'no job named "onEvent" (found: "sync_{thing}")'),
        Check("runs", "job ran", "job threw: {path}/job.js:{n}\n  at run\nTypeError: no {thing}"),
        Check("writes_once", "one write per event", "event {id} wrote {thing} {n} times, not once"),
        Check("others_untouched", "no stray writes", "unexpected change to {n} other {thing}"),
    ),
    "schema": (
        Check("migrates", "migration applied", "migration failed after {n} ms: {thing} is locked"),
        Check("shape", "columns as asked", "[missing] {thing}.region: expected a text column"),
        Check("data_kept", "no rows lost", "{n} {thing} are missing after the migration"),
        Check("reversible", "rollback works", "rollback failed: no down migration for {thing}"),
    ),
}
