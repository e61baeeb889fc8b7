"""How a function becomes a command: its groups of options are spread out, and no option drops a value."""

import copy
import dataclasses
import inspect
import shlex
import textwrap
from collections.abc import Callable, Container
from typing import Annotated, Any, get_args, get_origin

from typer import Context, Exit, Option, echo
from typer.core import TyperCommand
from typer.models import ArgumentInfo

from .._errors import InputError
from ._console import flags_shown, verbose

_USUAL = ("cohorts", "target", "samples", "time", "positive", "probes", "network", "models", "out", "verbose")
"""The options that most runs need, in the order of the help."""


class Without(frozenset[str]):
    """The fields of a group that a command does not offer, as in `Annotated[Run, Without({"n_jobs"})]`."""


def _split(annotation: Any) -> tuple[Any, Any]:
    return get_args(annotation)[:2] if get_origin(annotation) is Annotated else (annotation, ())


def _fields(group: Any, left_out: Container[str]) -> list[inspect.Parameter]:
    parameters = []
    for field in inspect.signature(group).parameters.values():
        if field.name not in left_out:
            kind, info = _split(field.annotation)
            info = copy.copy(info)
            info.rich_help_panel = None if isinstance(info, ArgumentInfo) else group.heading
            parameters.append(field.replace(annotation=Annotated[kind, info]))
    return parameters


def _show_all_help(ctx: Context, wanted: bool) -> None:
    if wanted:
        ctx.meta["help_all"] = True
        echo(ctx.get_help())
        raise Exit


_VERBOSE = Option("--verbose", help="Also list each step, and the files written.")
_HELP_ALL = Option("--help-all", help="Explain every option.", callback=_show_all_help, is_eager=True)


def spread(command: Callable[..., None], *, brief: bool = False) -> Callable[..., None]:
    """Give typer the fields of each dataclass that `command` takes, and `command` the filled dataclass.

    A parameter of the command's own takes the place of a field of the same name, which is then `None`.
    A `brief` command keeps its steps for `--verbose`, and most of its help for `--help-all`.
    """
    own = inspect.signature(command).parameters
    parameters = []
    groups: dict[str, tuple[Any, list[str]]] = {}
    for name, parameter in own.items():
        kind, without = _split(parameter.annotation)
        if dataclasses.is_dataclass(kind):
            fields = _fields(kind, {*without, *own})
            groups[name] = kind, [field.name for field in fields]
            parameters += fields
        else:
            parameters.append(parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY))
    for name, option in {"verbose": _VERBOSE, "help_all": _HELP_ALL}.items() if brief else ():
        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters.append(inspect.Parameter(name, keyword, default=False, annotation=Annotated[bool, option]))

    def run(**values: Any) -> None:
        verbose.set(values.pop("verbose", True))
        values.pop("help_all", None)
        filled = {}
        for name, (kind, offered) in groups.items():
            replaced = {field.name: None for field in dataclasses.fields(kind) if field.name in own}
            filled[name] = kind(**replaced, **{field: values.pop(field) for field in offered})
        command(**values, **filled)

    run.__name__, run.__doc__ = command.__name__, command.__doc__
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _differential_command(ctx: Any) -> str | None:
    """The command line that tests the same two classes for differential expression."""
    given = ctx.params
    if not isinstance(given.get("source"), str) or given.get("time") or given.get("continuous"):
        return None
    words = ["nickbio", "differential", given["source"]]
    for option in ctx.parent.command.commands["differential"].params:
        if option.name not in ("source", "out", "force") and (value := given.get(option.name)):
            for item in value if isinstance(value, list | tuple) else [value]:
                words += [option.opts[0]] if item is True else [option.opts[0], str(item)]
    return shlex.join([*words, "--out", "differential.csv"])


class Command(TyperCommand):
    def _options(self) -> list[Any]:
        return [parameter for parameter in self.params if parameter.param_type_name == "option"]

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # The parser keeps the last value, so a twin whose options all repeat reads the arguments first.
        twin = copy.copy(self)
        twin.params = [copy.copy(option) for option in self._options()]
        for repeating in twin._options():
            repeating.multiple = True
        given = twin.make_parser(ctx).parse_args(list(args))[0]
        for option in self._options():
            values = list(dict.fromkeys(given.get(option.name, ())))
            if len(values) > 1 and not option.multiple:
                both = option.opts + option.secondary_opts if option.is_flag else map(repr, values)
                ctx.fail(f"{option.opts[0]} takes one value, but is given as {' and '.join(both)}. Keep one.")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        # Not undone afterwards: an error is shown once the command has ended.
        flags_shown.set({option.name: option.opts[0] for option in self._options()})
        try:
            return super().invoke(ctx)
        except ValueError as error:
            from ..stats._outcomes._folds import TooFewSamples

            if isinstance(error, TooFewSamples) and (command := _differential_command(ctx)):
                raise InputError(f"{error}\nA small study can still be tested gene by gene:\n  {command}") from error
            raise

    def format_options(self, ctx: Any, formatter: Any) -> None:
        options = {option.name: option for option in self._options()}
        sections = {"Arguments": [parameter for parameter in self.params if parameter.name not in options]}
        if is_brief := "help_all" in options:
            sections["Most runs need only"] = [options.pop(name) for name in _USUAL if name in options]
            del options["help_all"]
        others: dict[str, list[Any]] = {}
        for option in options.values():
            others.setdefault(option.rich_help_panel or "Options", []).append(option)
        names_only = is_brief and not ctx.meta.get("help_all")
        for heading, parameters in (sections if names_only else sections | others).items():
            if records := list(filter(None, (parameter.get_help_record(ctx) for parameter in parameters))):
                with formatter.section(heading):
                    formatter.write_dl(records)
        if names_only:
            with formatter.section("More options, which --help-all explains"):
                for group in others.values():
                    # Wrapped here, since the formatter would break a flag at its hyphens.
                    flags = " ".join(option.opts[0] for option in group)
                    lines = textwrap.wrap(flags, formatter.width - 2, break_on_hyphens=False)
                    formatter.write("".join(f"  {line}\n" for line in lines))
