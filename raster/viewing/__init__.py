"""Many views in one file: turntables and contact sheets."""

from raster.viewing.contact import contact_sheet
from raster.viewing.turning import Turntable, turntable

__all__ = ["Turntable", "contact_sheet", "turntable"]
