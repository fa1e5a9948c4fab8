"""What GitHub and GitLab need to show a finding beside the code, and to know it again in the next run."""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256

from quota_lint.model.errors import InputError
from quota_lint.model.finding import Finding
from quota_lint.model.origin import Place
from quota_lint.source.reader import MANIFEST_SUFFIXES, is_piped
from quota_lint.source.tree import Tree

_STANDS_FOR_FOLDER = ("kustomization.yaml", "kustomization.yml", "Kustomization", "Chart.yaml")


def in_file(place: Place, tree: Tree) -> Place:
    """A place that is in a file, as an alert must be. A folder is shown by the file that best stands for it."""
    if is_piped(place.path):
        return place._replace(path=place.path.strip("<>"))
    try:
        files = list(tree.walk(place.path)) if tree.is_folder(place.path) else []
    except InputError:
        return place
    return Place(min(files, key=_rank)) if files else place


def _rank(path: str) -> tuple[int, bool, bool]:
    return path.count("/"), not path.endswith(_STANDS_FOR_FOLDER), not path.endswith(MANIFEST_SUFFIXES)


def fingerprints(findings: Sequence[Finding]) -> list[str]:
    """A distinct id for each finding, which survives moved lines, other amounts and further clusters."""
    seen: Counter[tuple[str, ...]] = Counter()
    found = []
    for finding in findings:
        subject = min(
            (fault.group,) if fault.group else (fault.origin.path, str(fault.owner or ""), fault.topic)
            for fault in finding.faults
        )
        identity = (finding.rule, *map(str, subject))  # the words of an enum, and not its name
        seen[identity] += 1
        found.append(sha256(ascii((identity, seen[identity])).encode()).hexdigest()[:32])
    return found


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."
