"""The `earmark` command. Each subcommand passes its arguments to the public function of the same name."""

import atexit
import errno
import gc
import io
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import click
from click.core import ParameterSource

import earmark


class Command(NamedTuple):
    usage: str
    summary: str
    examples: tuple[str, ...]
    """What might follow the command's name. `--help` shows them, and lists their flags first."""
    fewest: int = 0
    most: int | None = None
    arguments: Callable[[list[str]], list[Any]] = list
    """Turns the words typed into the function's positional arguments."""


class _Terminated(KeyboardInterrupt):
    """Raised on SIGTERM, so that the command tidies up as it does on Ctrl-C."""


def _terminate(*_: object) -> None:
    raise _Terminated


def _as_inputs(words: list[str]) -> list[Any]:
    return [words]


def _as_transcripts(words: list[str]) -> list[Any]:
    from earmark.cli.named_paths import COLUMN, named_path
    from earmark.datasets.sources import NamedSource

    if named_path(words[0]):
        raise click.UsageError(f"the reference comes first and takes no name, but '{words[0]}' has one.")
    return [
        NamedSource(*given.popitem(), word.partition(COLUMN)[2])
        if COLUMN in word and isinstance(given, dict)
        else given
        for word, given in zip(words, _as_named_paths(words), strict=True)
    ]


def _as_named_paths(words: list[str]) -> list[Any]:
    from earmark.cli.named_paths import named_path

    return [named_path(word) or Path(word) for word in words]


COMMANDS = {
    "run": Command(
        "INPUT...",
        "Compare systems on recordings, and write a report.",
        (
            "meeting.mp4 -s whisper:base -s whisper:small --reference corrected.txt -o trial",
            "calls/ -s deepgram:nova-3 -s parakeet:v3 --language en --limit 50 --dry-run",
            "calls/ -s deepgram:nova-3 -s parakeet:v3 --max-spend 5 --hours-per-month 500",
        ),
        arguments=_as_inputs,
    ),
    "score": Command(
        "REFERENCE [NAME=]HYPOTHESIS...",
        "Score transcripts that you already have.",
        (
            "correct.txt heard.txt --show",
            "correct/ old=v1/ new=v2/ --language en --normalizer whisper-english -o trial",
            "all.csv 'acme=all.csv?column=Acme' 'zed=all.csv?column=Zed' --reference-column Correct",
        ),
        1,
        None,
        _as_transcripts,
    ),
    "cost": Command(
        "[INPUT... | RUN]",
        "Prices, a sweep over volume, and break-even. Spends nothing.",
        ("-s deepgram:nova-3 --hours-per-month 500", "trial --gpu-price 0.8 --gpu-speed 40"),
        arguments=_as_inputs,
    ),
    "transcribe": Command(
        "INPUT...",
        "Write transcripts as txt, md, srt, vtt or json.",
        ("talk.mp4 -s whisper:small --language en --format srt -o subtitles",),
        arguments=_as_inputs,
    ),
    "judge": Command(
        "RUN",
        "Have a judge listen, where there is no reference.",
        ("trial --judge listen:whisper:small", "trial --judge openai:gpt-audio-1.5 --max-spend 5"),
        1,
        1,
    ),
    "vad": Command(
        "INPUT...",
        "Measure voice-activity detectors against labels.",
        ("talk.wav --reference talk.rttm -d silero -d webrtc -o detectors",),
        arguments=_as_inputs,
    ),
    "report": Command(
        "RUN",
        "Report again, with another reference, slice or price. Other settings stay.",
        (
            "trial --reference corrected.txt --hours-per-month 500",
            "trial --by speaker --no-audio -o to-share",
        ),
        1,
        1,
    ),
    "compare": Command(
        "BASE_RUN [NEW_RUN]",
        "What got better or worse; exits 1 on a regression.",
        ("last-week today --margin 0.005", "trial --base current --new candidate"),
        1,
        2,
    ),
    "leaderboard": Command(
        "[NAME=]RUN...",
        "Test sets by systems, ranked by their average.",
        ("calls=runs/calls meetings=runs/meetings --normalizer whisper-english -o board",),
        arguments=_as_named_paths,
    ),
    "systems": Command("", "What can run here, and what each of the others needs.", (), 0, 0),
    "cache": Command("", "Show the cache's size, or prune it.", ("--prune --older-than 30",), 0, 0),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        from earmark.cli.grouped_help import GroupedCommand
        from earmark.cli.options import options_of

        command = COMMANDS[cmd_name]
        common = [
            click.Argument(
                ["words"],
                nargs=-1,
                type=click.Path(readable=False),
                metavar=f"{command.usage} [KEY=VALUE...]".strip(),
            ),
            click.Option(["-c", "--config"], type=click.Path(readable=False), help="YAML file of settings."),
            click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON document."),
        ]
        return GroupedCommand(
            cmd_name,
            command.examples,
            callback=_invoke,
            params=[*options_of(cmd_name), *common],
            help=command.summary,
        )

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, command.summary) for name, command in COMMANDS.items()])


@click.group(
    "earmark",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(earmark.__version__, prog_name="earmark", message="%(prog)s %(version)s")
def app() -> None:
    """Which speech-to-text system to use on your audio, what it will cost and where it will fail."""


@click.pass_context
def _invoke(ctx: click.Context, /, words: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    from earmark.cli.named_paths import named_path
    from earmark.config.load import is_override
    from earmark.keys import without_secrets

    name = str(ctx.command.name)
    command = COMMANDS[name]
    takes_names = "[NAME=]" in command.usage
    overrides = [word for word in words if is_override(word) and not (takes_names and named_path(word))]
    positional = [word for word in words if word not in overrides]
    if len(positional) < command.fewest or (command.most is not None and len(positional) > command.most):
        raise click.UsageError(f"{name} takes {command.usage or 'no arguments'}.")
    given = {
        flag: value
        for flag, value in flags.items()
        if ctx.get_parameter_source(flag) is ParameterSource.COMMANDLINE
    }
    try:
        result = getattr(earmark, name)(*command.arguments(positional), overrides=overrides, **given)
        _show(result, as_json)
    except BrokenPipeError:
        raise  # As in `earmark ... | head`, which click ends quietly.
    except (earmark.EarmarkError, OSError, UnicodeEncodeError) as error:
        click.echo(f"Error: {without_secrets(_explained(error))}", err=True)
        ctx.exit(2)
    except KeyboardInterrupt as stop:
        stores = "cache" in flags and "cache" not in given
        resume = " Finished steps are stored; the same command goes on from there." if stores else ""
        click.echo(f"\nStopped.{resume}", err=True)
        ctx.exit(128 + (signal.SIGTERM if isinstance(stop, _Terminated) else signal.SIGINT))
    # Held in a cycle, the result is left to the operating system, which frees it sooner than Python does.
    cycle = [result]
    cycle.append(cycle)
    ctx.exit(result.exit_status)


def _show(result: Any, as_json: bool) -> None:
    if as_json:
        import msgspec

        click.echo(msgspec.json.format(msgspec.json.encode(result)))
    elif result.prints_markdown and not sys.stdout.isatty():
        click.echo(result._repr_markdown_(), nl=False)
    else:
        from earmark.rendering.terminal import print_sections

        print_sections(result.sections())


def _explained(error: Exception) -> str:
    if isinstance(error, UnicodeEncodeError):
        near = error.object[max(error.start - 60, 0) : error.end + 30]
        return f"{near!r} holds a name that is not UTF-8, so no report could hold it. Rename that file."
    if not isinstance(error, OSError):
        return str(error)
    place = f"{error.filename}: " if error.filename else ""
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    fix = " Free some space and run the same command again; stored steps are kept." if is_full else ""
    return f"{place}{error.strerror or error}.{fix}"


def main() -> None:
    # Looking for garbage among what the imports made, now and at exit, is a fifth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Once it has freed a large block, glibc keeps memory for NumPy's next array and stops asking the kernel.
    bytes(16 << 20)
    signal.signal(signal.SIGTERM, _terminate)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file or pipe can hold any script. A terminal gets escapes for what its encoding lacks.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    app(prog_name="earmark")
