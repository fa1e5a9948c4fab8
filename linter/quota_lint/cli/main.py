"""Picks the command, and turns every way of ending into an exit code."""

import gc
import os
import signal
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from importlib import import_module
from io import TextIOWrapper

import quota_lint

# Each is a module here with `add_arguments(parser)` and `run(arguments) -> exit code`. It imports the
# stages inside `run`, so that --help stays instant.
COMMANDS = {
    "check": "Find what the quotas will refuse. This is the default command",
    "size": "Show how full each quota is, and write the quota that fits",
    "baseline": "Accept today's findings, so that later runs report only what is new or worse",
    "coverage": "Show what was checked, what was not, and why each file counts or not",
    "render": "Print the objects of one overlay, as kustomize build would",
    "graph": "Show what includes, deploys and constrains what",
    "explain": "Describe a rule, or list them all",
    "test": "Run the examples in policy files",
    "snapshot": "Write what a cluster holds now, for --with. The only command that contacts one",
    "fetch": "Bring remote charts and bases into the local store",
}
CANNOT_RUN = 2
INTERRUPTED = 130
BROKEN_PIPE = 141


def main(argv: list[str]) -> int:
    named = bool(argv) and argv[0] in COMMANDS
    name = argv[0] if named else "check"
    command = import_module(f"quota_lint.cli.{name}")
    parser = _command_parser(name) if named else _top_parser()
    command.add_arguments(parser)
    arguments = parser.parse_intermixed_args(argv[named:])

    from quota_lint.model.errors import UsageError
    from quota_lint.report.escaping import printable

    try:
        if argv and not named:
            _refuse_misspelt_command(argv[0])
        code: int = command.run(arguments)
    except UsageError as error:
        print(f"quota-lint: {printable(str(error))}", file=sys.stderr)
        return CANNOT_RUN
    return code


def run() -> None:
    """The program's entry point."""
    if sys.getfilesystemencoding() != "utf-8":  # manifests name their files in UTF-8, whatever the locale
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a cancelled job stops Helm too
    gc.disable()  # a run builds one heap and keeps it, so collecting would only cost time
    sys.setswitchinterval(0.0001)  # a thread that runs Helm would wait 5 ms for the interpreter after each system call
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115  # if it is closed, `print` would use stdout
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        code = main(sys.argv[1:])
    except KeyboardInterrupt:
        code = INTERRUPTED
    except BrokenPipeError:
        code = BROKEN_PIPE
    except Exception as error:  # Python would exit with 1, which means findings
        code = CANNOT_RUN
        _report_crash(error)
    os._exit(code)  # freeing that heap would take a tenth of the run


def _refuse_misspelt_command(word: str) -> None:
    from quota_lint.model.errors import UsageError
    from quota_lint.model.prose import suggestion

    if word.isalpha() and not os.path.exists(word):
        raise UsageError(f"`{word}` is neither a path nor a command{suggestion(word, COMMANDS)}")


def _report_crash(error: Exception) -> None:
    """Reports a bug. An exception's text may quote a Secret, so it is shown only on request."""
    if os.environ.get("QUOTA_LINT_TRACEBACK"):
        import traceback

        traceback.print_exception(error)
    else:
        advice = "please report it, with the traceback that QUOTA_LINT_TRACEBACK=1 prints"
        print(f"quota-lint: stopped by a bug in quota-lint ({type(error).__name__}); {advice}", file=sys.stderr)


def _command_parser(name: str) -> ArgumentParser:
    return ArgumentParser(f"quota-lint {name}", description=f"{COMMANDS[name]}.", allow_abbrev=False)


def _top_parser() -> ArgumentParser:
    commands = "".join(f"  {name:9}{summary}\n" for name, summary in COMMANDS.items())
    parser = ArgumentParser(
        "quota-lint",
        usage="quota-lint [COMMAND] [options] [PATH ...]",
        description=f"{quota_lint.__doc__}\n\ncommands:\n{commands}",
        epilog="Exits with 0 when clean, 1 for findings, and 2 when the run could not be done.",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"quota-lint {quota_lint.__version__}")
    return parser
