"""The commands under one name, and their help."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from rocsolid.cli import commands, flags
from rocsolid.cli.compare import compare
from rocsolid.cli.output import emit
from rocsolid.cli.plan import plan
from rocsolid.cli.rank import rank
from rocsolid.results.version import __version__


def _without_types(parameters: list[Any]) -> list[Any]:
    """A switch takes no value, so the help shows none. Typer would show `<bool>`."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", "METRIC" if self.name == "plan" else "FILE..."]


app = typer.Typer(
    cls=_Group,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(cls=_Command)(flags.with_input_flags(commands.report))
app.command(cls=_Command)(flags.with_input_flags(compare, parts=False))
for _command in (commands.threshold, commands.curve):
    app.command(cls=_Command)(flags.with_input_flags(_command))
app.command(cls=_Command)(rank)
app.command(cls=_Command)(plan)


def _show_version(wanted: bool) -> None:
    if wanted:
        emit(f"rocsolid {__version__}")
        raise typer.Exit


@app.callback()
def _rocsolid(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Evaluate classifiers: how good, how sure that is, and where to set the threshold.

    Exit status: 0 done, 1 a --require gate failed, 2 bad input or usage, 3 a fault in rocsolid.
    """
