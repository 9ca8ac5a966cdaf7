"""What the command line shows. All text goes out as `Text`, so that none is taken for markup."""

import math
import time
from itertools import groupby
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from reportgen.analysis.prose.words import capital, counted, kept_together
from reportgen.commands.context import Listener, Outcome

if TYPE_CHECKING:
    from rich.progress import Progress

    from reportgen.commands.check import Checked
    from reportgen.commands.verify import Verdict
    from reportgen.plan.plan import PlannedData

MOST_ROWS = 40
REFRESH_SECONDS, LOG_SECONDS = 0.1, 30.0


class Terminal(Listener):
    def __init__(self) -> None:
        self.out, self.err = Console(highlight=False), Console(stderr=True, highlight=False)
        self._bar: Progress | None = None
        self._shown = time.monotonic()

    def say(self, text: str, style: str = "") -> None:
        self.out.print(Text(text, style), soft_wrap=True)

    def warn(self, text: str, style: str = "yellow") -> None:
        self.end_progress()
        self.err.print(Text(text, style), soft_wrap=True)

    def progress(self, what: str, done: int, total: int) -> None:
        waited = time.monotonic() - self._shown
        if done >= total:
            self.end_progress()
        elif self.err.is_terminal and (self._bar is None or waited > REFRESH_SECONDS):
            self._bar = self._bar or self._start_bar()
            self._bar.update(
                self._bar.task_ids[0], description=what, completed=done, total=total, refresh=True
            )
            self._shown += waited
        elif not self.err.is_terminal and done and waited > LOG_SECONDS:
            self.warn(f"{what}: {done:,} of {total:,}", "")
            self._shown += waited

    def _start_bar(self) -> "Progress":
        from rich import progress as p

        columns = p.TextColumn("{task.description}", markup=False), p.BarColumn(), p.MofNCompleteColumn()
        left = p.TimeRemainingColumn(), p.TextColumn("left")
        # It has no thread of its own, since workers are forked while it runs.
        bar = p.Progress(
            *columns, *left, console=self.err, transient=True, auto_refresh=False, speed_estimate_period=600
        )
        bar.add_task("")
        bar.start()
        return bar

    def end_progress(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None

    def table(self, rows: list[dict[str, Any]], numbers: tuple[str, ...] = ()) -> None:
        """Columns that are empty throughout are left out."""
        names = [name for name in (rows[0] if rows else ()) if any(row[name] for row in rows)]
        table = Table(box=None, header_style="dim")
        for name in names:
            table.add_column(Text(name), justify="right" if name in numbers else "left", overflow="fold")
        for row in rows[:MOST_ROWS]:
            table.add_row(*(Text(str(row[name] or "")) for name in names))
        self.out.print(Padding(table, (0, 1), expand=False))
        if len(rows) > MOST_ROWS:
            self.say(f"  and {len(rows) - MOST_ROWS:,} more", "dim")

    def outcome(self, outcome: Outcome) -> None:
        self.say(
            f"{outcome.name}: {counted(outcome.fitted, 'fit') if outcome.fitted else 'nothing to fit'}",
            "bold",
        )
        if outcome.unchecked:
            absent = ", ".join(outcome.unchecked)
            self.say(
                f"  The data was not checked, as it is absent ({absent}). The stored results serve.", "yellow"
            )
        if outcome.overall:
            self.say(f"  {outcome.overall[0]['title']}", "dim")
        self._ranking(outcome.overall or outcome.standings, outcome.decimals)
        for remark in outcome.remarks:
            self.say(f"  {remark}")
        for note in outcome.notes:
            self.out.print(
                Padding(
                    Text.assemble((f"{note['title']}. ", "yellow"), note["evidence"]), (0, 2), expand=False
                )
            )
            for line in note["fix"].splitlines():
                self.say(f"    {line}", "cyan")
        if outcome.failed:
            self.warn(
                f"FAILED: {counted(outcome.failed, 'fit')} of {outcome.name}, not counting random draws.",
                "bold red",
            )
        self.say("")

    def _ranking(self, standings: list[dict[str, Any]], decimals: int) -> None:
        fitted = [row for row in standings if row.get("features") != "none"]
        axes = [axis for axis in ("data", "task", "features") if len({row.get(axis) for row in fitted}) > 1]
        metric = standings[0]["metric"] if standings else ""
        rows = [
            {axis: row[axis] for axis in (*axes, "model")}
            | {metric: "–" if math.isnan(row["mean"]) else f"{row['mean']:,.{decimals}f}", "": row["reason"]}
            for row in standings
        ]
        self.table(rows, (metric,))

    def checked(self, checked: "Checked") -> None:
        self.say(f"{checked.name}: valid, {counted(checked.fits, 'fit')}", "bold")
        for source, own in groupby(checked.data, key=lambda planned: planned.data.source):
            first, *others = own
            self._data(f"{source} (the first of {len(others) + 1:,} data sets)" if others else source, first)
        for text in checked.no_verdicts:
            self.say(f"  {text}", "yellow")
        for source in checked.absent:
            self.say(f"  {source} is absent, so it was not checked and its fits are not counted.", "yellow")
        self.say("")

    def _data(self, title: str, planned: "PlannedData") -> None:
        data = planned.data
        self.say(f"  {title}: {counted(data.items, 'item')}, target {data.target}. {' '.join(data.notes)}")
        self._left_out(data.left_out)
        if clause := kept_together(data):
            self.say(f"  {capital(clause)}.")
        for task in planned.tasks:
            self._left_out(task.left_out)
            self.say(f"  {task.target.summary(task.truth)}")
        rows = [
            {"column": c.name, "read as": c.kind, "gaps": c.gaps, "note": c.note, "left out": c.left_out}
            for c in data.columns
        ]
        self.table(rows, ("gaps",))

    def _left_out(self, counts: dict[str, int]) -> None:
        for reason, number in counts.items():
            self.say(f"  Left out: {counted(number, 'row')}, {reason}.", "yellow")

    def verdict(self, verdict: "Verdict") -> None:
        self.say(
            f"{verdict.name}: {'verified' if verdict.passed else 'DIFFERS'}",
            "bold" if verdict.passed else "bold red",
        )
        self.say(f"  {verdict.differing:,} of {counted(verdict.predictions, 'prediction')} differ.")
        if len(verdict.scores):
            largest = verdict.scores["difference"].max()
            self.say(f"  No score moved by more than {largest:.2g}; the tolerance is {verdict.tolerance:g}.")
        if verdict.changed:
            self.say(f"  Not the same as for the stored results: {', '.join(verdict.changed)}.", "red")
        if len(moved := verdict.moved.nlargest(10, "difference").round(4)):
            self.table(moved.drop(columns="size").astype(str).to_dict("records"))
        self.say("")
