"""Terminal colours."""

from enum import StrEnum
from typing import NamedTuple


class Style(StrEnum):
    BOLD = "1"
    DIM = "2"
    RED = "1;31"
    GREEN = "1;32"
    YELLOW = "1;33"
    BLUE = "1;34"
    CYAN = "1;36"


class Painter(NamedTuple):
    enabled: bool

    def __call__(self, text: str, style: Style) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.enabled and text else text
