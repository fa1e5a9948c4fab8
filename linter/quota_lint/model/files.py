"""What became of each file."""

from enum import StrEnum
from typing import NamedTuple


class Role(StrEnum):
    COUNTED = "counted"  # it, or what it patches or configures, landed in a cluster
    LEFT_OUT = "left-out"  # it was understood, and is not counted
    UNREAD = "unread"  # it may hold or change objects, and could not be evaluated
    OTHER = "other"  # it is no Kubernetes input


class FileRole(NamedTuple):
    path: str
    role: Role
    reason: str
