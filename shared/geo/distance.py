"""Anchors, and great-circle distances from them."""

import math
import re
from statistics import fmean

from ..errors import DataError, OptionError
from ..places import Place, places, require_place

EARTH_RADIUS_KM = 6371.0088
_COORDINATES = re.compile(r"\s*([-+]?\d+(?:\.\d+)?)\s*,\s*([-+]?\d+(?:\.\d+)?)\s*")


def find_anchor(given: str) -> Place:
    """A country, a city, or `LATITUDE,LONGITUDE`."""
    if point := _COORDINATES.fullmatch(given):
        north, east = map(float, point.groups())
        if abs(north) > 90 or abs(east) > 180:
            raise OptionError(f"--anchor {given}: expected a latitude, then a longitude")
        name = f"{north:g},{east:g}"
        return Place(name, name, "city", "", None, north, east)
    try:
        place = require_place(given)
    except DataError as error:
        raise OptionError(f"--anchor: {error}") from None
    if place.latitude is None:
        raise OptionError(f"--anchor {given}: name a country, a city, or LATITUDE,LONGITUDE")
    return place


def region_centre(region: str) -> Place:
    """The mean of its countries' positions. The Comoros would put Aden's in the ocean."""
    inside = [p for p in places("country") if p.region == region and p.code != "KM"]
    east, north = map(fmean, zip(*map(position, inside), strict=True))
    return Place(region, region, "region", region, None, north, east)


def position(place: Place) -> tuple[float, float]:
    """Degrees east and north."""
    assert place.longitude is not None and place.latitude is not None
    return place.longitude, place.latitude


def distance_km(a: Place, b: Place) -> float:
    east_a, north_a, east_b, north_b = map(math.radians, (*position(a), *position(b)))
    haversine = math.sin((north_b - north_a) / 2) ** 2
    haversine += math.cos(north_a) * math.cos(north_b) * math.sin((east_b - east_a) / 2) ** 2
    return 2 * EARTH_RADIUS_KM * math.asin(min(1, math.sqrt(haversine)))
