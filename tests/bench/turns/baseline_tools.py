"""Find, buffer and search, as a toolset for mcp-toolsets-runtime. Each does the least that gives the rows."""

import os
from typing import Any, NotRequired

import duckdb
import shapely
from langchain_core.tools import tool
from mcp_runtime.tool_result import ToolResult
from pyproj import Geod

EARTH = Geod(ellps="WGS84")
CORNERS = 128

database = duckdb.connect()
database.execute("SET GLOBAL parquet_metadata_cache = true")
database.read_parquet(os.environ["OVERTURE_PLACES"]).create_view("places")


class Place(ToolResult):
    place: NotRequired[dict[str, Any]]


class SearchArea(ToolResult):
    search_area: NotRequired[dict[str, Any]]


class Places(ToolResult):
    places: NotRequired[dict[str, Any]]


def feature(shape, **properties):
    return {"type": "Feature", "geometry": shapely.geometry.mapping(shape), "properties": properties}


@tool
def get_place(place_name: str) -> Place:
    """Finds one place by name."""
    id, name, x, y = database.cursor().execute(
        """SELECT id, names.primary, bbox.xmin, bbox.ymin FROM places
           WHERE lower(names.primary) = lower(?) ORDER BY confidence DESC LIMIT 1""",
        [place_name],
    ).fetchone()
    return {"message": f"Found {name}.", "place": feature(shapely.Point(x, y), id=id, name=name)}


@tool
def get_search_area(place: dict[str, Any], buffer_km: float) -> SearchArea:
    """Makes the area within a distance of a place."""
    x, y = place["geometry"]["coordinates"]
    bearings = [360 * corner / CORNERS for corner in range(CORNERS)]
    xs, ys, _ = EARTH.fwd([x] * CORNERS, [y] * CORNERS, bearings, [buffer_km * 1000] * CORNERS)
    area = feature(shapely.Polygon(zip(xs, ys)), **place["properties"])
    return {"message": f"The search area is within {buffer_km} km.", "search_area": area}


@tool
def places_within_area(category: str, area: dict[str, Any]) -> Places:
    """Finds every place of a kind inside an area, nearest its centre first."""
    polygon = shapely.geometry.shape(area["geometry"])
    west, south, east, north = polygon.bounds
    candidates = database.cursor().execute(
        """SELECT id, names.primary, taxonomy.primary, confidence, bbox.xmin, bbox.ymin FROM places
           WHERE bbox.xmin BETWEEN ? AND ? AND bbox.ymin BETWEEN ? AND ?
             AND list_has_any(taxonomy.hierarchy, ?)""",
        [west, east, south, north, ["cafe", "coffee_shop"] if category == "cafe" else [category]],
    ).fetchall()
    centre = polygon.centroid
    found = [
        feature(shapely.Point(x, y), id=id, name=name, category=kind, confidence=confidence,
                distance_m=EARTH.inv(centre.x, centre.y, x, y)[2])
        for id, name, kind, confidence, x, y in candidates
        if shapely.contains_xy(polygon, x, y)
    ]
    found.sort(key=lambda place: place["properties"]["distance_m"])
    return {
        "message": f"Found {len(found)} places.",
        "places": {"type": "FeatureCollection", "features": found},
    }


TOOLS = [get_place, get_search_area, places_within_area]
