"""Kairon's quantities, which are not Kubernetes': strings, above zero, and rounded up to whole vCPUs and MiB."""

import math
import re

from quota_lint.model.errors import UnknownValueError
from quota_lint.model.finding import Correction, Fault
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import Object
from quota_lint.model.pods import Amount
from quota_lint.model.quantity import MEBI, ONE, Quantity, counts_bytes, show_quantity
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, is_placeholder, type_name
from quota_lint.workloads.amounts import described, memory_meant, unit_correction

REFUSED = "the API server refuses it"
HOTPLUG = ("maxCpu", "maxMemory")  # checked, but never charged

_NUMBER = r"(\+?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)"
_CPU = regex(rf"{_NUMBER}(m?)", re.ASCII)
_MEMORY = regex(rf"{_NUMBER}\s*([KMGT]i?)?", re.ASCII)
_UNITS = {
    f"{letter}{mark}": base**power for power, letter in enumerate("KMGT", 1) for mark, base in (("", 1000), ("i", 1024))
}
_MOST_CPUS = 2**20
_MOST_MEBIBYTES = 2**40
# No guest boots in this little, so a bare number below it was not meant as bytes.
_TINY = 16 * MEBI


def parse_cpu(text: str) -> Quantity | None:
    """CPUs as Kairon reads them. It computes with doubles, so exact arithmetic would round some differently."""
    if not (found := _CPU.fullmatch(text.strip())):
        return None
    cpus = float(found[1]) / (1000 if found[2] else 1)
    return math.ceil(cpus) * ONE if 0 < cpus <= _MOST_CPUS else None


def parse_memory(text: str) -> Quantity | None:
    if not (found := _MEMORY.fullmatch(text.strip())):
        return None
    mebibytes = float(found[1]) * _UNITS.get(found[2], 1) / 2**20
    return math.ceil(mebibytes) * MEBI if 0 < mebibytes <= _MOST_MEBIBYTES else None


def is_set(written: Map, key: str) -> bool:
    return written.get(key) not in (None, "")


def read_size(
    written: Map, key: str, namespace: Namespace, owner: Object, if_malformed: str, if_unquoted: str = REFUSED
) -> Amount:
    """CPU or memory, as `key` says. A number that only lacks its quotes is reported, and then sized as it was meant."""
    value, origin = written[key], written.origin(key)
    if is_placeholder(value):
        namespace.record_unreadable(owner, UnknownValueError(f"{key} is filled in outside this repository", origin))
        return Amount(0, origin, known=False)
    text = str(value) if type(value) in (str, int, float) else ""
    amount = parse_memory(text) if counts_bytes(key) else parse_cpu(text)
    unitless = amount is not None and counts_bytes(key) and amount < _TINY and not text.strip()[-1].isalpha()
    rule, correction = "invalid-quantity", unit_correction(value, key)
    if not isinstance(value, str):
        message = f"{key} in {owner} is {type_name(value)}, not a string, so {if_unquoted}"
        fix = f'write "{text}"' if amount and not unitless else _respelling(text, key)
        correction = Correction(text, f'"{text}"') if amount and not unitless else None
    elif amount is None:
        message = f"Kairon cannot read {described(written, key)} in {owner}, so {if_malformed}"
        fix = _respelling(text, key)
    elif unitless:
        message = f"{key}: {value} in {owner} is in bytes, and so means {show_quantity(amount, key)}"
        rule, fix = "suspicious-quantity", _respelling(text, key)
    else:
        return Amount(amount, origin)
    leaves_gap = amount is None and key not in HOTPLUG
    fault = Fault(rule, message, origin, fix, keys=(key,), owner=owner, topic=key, leaves_gap=leaves_gap)
    namespace.report(fault._replace(correction=correction))
    return Amount(amount or 0, origin, known=amount is not None)


def _respelling(text: str, key: str) -> str:
    if not counts_bytes(key):
        return 'write a quoted number above 0, such as "2" or "1500m"'
    meant = memory_meant(text)
    if re.fullmatch(r"[0-9]{1,9}", text):
        meant = f"{text}{'Gi' if int(text) < 256 else 'Mi'}"
    if meant and parse_memory(meant):
        return f"write {meant}"
    return "write a number above 0 with one of the units Ki, Mi, Gi, Ti, K, M, G and T"
