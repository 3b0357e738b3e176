"""The benchmark's findings, in Markdown."""

from collections.abc import Iterable
from pathlib import Path


class Report:
    """Prints each line and adds it to a file at once, so that a failure loses nothing before it."""

    def __init__(self, path: Path, title: str) -> None:
        self.path = path
        self.problems: list[str] = []
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("")
        self.line(f"# {title}")

    def line(self, text: str) -> None:
        print(text, flush=True)
        with self.path.open("a") as file:
            print(text, file=file)

    def table(self, heading: str, *columns: str) -> None:
        """Starts a section with a table, whose first column names the rows."""
        self.line(f"\n## {heading}\n")
        self.row(columns)
        self.row(["---", *["---:"] * (len(columns) - 1)])

    def row(self, cells: Iterable[str]) -> None:
        self.line("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")

    def conclude(self) -> None:
        self.line("\n## Problems\n")
        self.line("\n".join(f"- {problem}" for problem in self.problems) or "There were none.")
