"""quota-lint snapshot"""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from quota_lint.cli import options

_HEADING = (
    "# Written by `quota-lint snapshot`. Give it to `quota-lint --with`, or list it under `with` in the config.\n"
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--context", metavar="NAME", help="the kubeconfig's context (default: the current one)")
    about = "read only this namespace; may be repeated (default: all, or if that is forbidden the context's own)"
    parser.add_argument("-n", "--namespace", action="append", default=[], type=_namespace, metavar="NAME", help=about)
    parser.add_argument("--output", metavar="FILE", help="write here rather than to standard output")
    about = "for each run of kubectl (default: 60)"
    parser.add_argument("--timeout", type=_seconds, default=60, metavar="SECONDS", help=about)


def run(arguments: Namespace) -> int:
    from quota_lint.external.kubectl import Kubectl
    from quota_lint.external.snapshot import take_snapshot
    from quota_lint.model.prose import counted, listed
    from quota_lint.report.escaping import printable
    from quota_lint.report.objects import dump_yaml
    from quota_lint.report.progress import stage

    path = None if arguments.output == "-" else arguments.output
    if path:
        _refuse_other_file(path)
    with stage("taking the snapshot"):
        kubectl = Kubectl(arguments.context, arguments.timeout)
        snapshot = take_snapshot(kubectl, list(dict.fromkeys(arguments.namespace)), stage)
        text = _HEADING + dump_yaml(snapshot)
    _write(text, path)
    items = snapshot["items"]
    quotas = counted(sum(each["kind"].endswith("ResourceQuota") for each in items), "quota")
    pods = counted(sum(each.get("copies", 1) for each in items if each["kind"] == "Pod"), "pod")
    namespaces = counted(len({each["metadata"].get("namespace") for each in items} - {None}), "namespace")
    lines = [f"Read {quotas} and {pods} in {namespaces} of {snapshot['cluster'] or 'the cluster'}."]
    lines += [f"Not allowed to read: {listed(snapshot['denied'])}."] if snapshot["denied"] else []
    print(*map(printable, lines), sep="\n", file=sys.stderr)
    return 0


def _refuse_other_file(path: str) -> None:
    import os

    from quota_lint.model.errors import UsageError

    if os.path.isfile(path) and os.access(path, os.R_OK):
        with open(path, "rb") as file:
            if (start := file.read(4096)) and b"apiVersion: quota-lint/" not in start:
                raise UsageError(
                    f"{path} is no snapshot, so it is not overwritten; remove it, or write to another file"
                )


def _write(text: str, path: str | None) -> None:
    from quota_lint.model.errors import UsageError
    from quota_lint.source.overwriting import write_file

    if path is None:
        options.write_output(text)
        return
    try:
        write_file(path, text.encode())
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def _namespace(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,62}", text):
        raise ArgumentTypeError("must be the name of a namespace")
    return text


def _seconds(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,4}", text):
        raise ArgumentTypeError("must be a whole number of seconds, from 1 to 99999")
    return int(text)
