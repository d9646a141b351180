"""The reports. Each module here declares one, under the module's name.

Its route, its entry in the OpenAPI description and its command all follow from that declaration.
"""

import importlib
import pkgutil
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from .parts.declare import Report

NAMES = [module.name for module in pkgutil.iter_modules(__path__) if not module.ispkg]


def load(name: str) -> Report:
    return cast("Report", getattr(importlib.import_module(f"{__name__}.{name}"), name))
