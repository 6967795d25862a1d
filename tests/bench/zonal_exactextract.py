"""Makes the benchmark's files, then sums them with exactextract for each line of standard input."""

import json
import os
import sys
import time

import exactextract
import numpy
import rasterio
import shapely
from rasterio.transform import from_origin

FOLDER, POLYGONS = sys.argv[1], int(sys.argv[2])
RASTER = os.path.join(FOLDER, "people.tif")
SIDE, WEST, NORTH, DEGREES = 4800, 10, 52, 4
random = numpy.random.default_rng(20)

if not os.path.exists(RASTER):
    # As GHS-POP is: float64 in deflated tiles of 512, with most cells empty.
    towns = numpy.kron(random.random((SIDE // 16, SIDE // 16)) < 0.25, numpy.ones((16, 16)))
    with rasterio.open(
        RASTER, "w", driver="GTiff", width=SIDE, height=SIDE, count=1, dtype="float64",
        crs="EPSG:4326", transform=from_origin(WEST, NORTH, DEGREES / SIDE, DEGREES / SIDE),
        tiled=True, blockxsize=512, blockysize=512, compress="deflate", bigtiff="yes",
    ) as file:
        file.write(towns * random.exponential(8, (SIDE, SIDE)), 1)

# Districts that tile the ground, with winding borders of about 100 points.
random = numpy.random.default_rng(21)
box = shapely.box(WEST + 0.01, NORTH - DEGREES + 0.01, WEST + DEGREES - 0.01, NORTH - 0.01)
seeds = shapely.multipoints(random.random((POLYGONS, 2)) * (DEGREES - 0.04) + box.bounds[:2] + 0.01)
cells = shapely.intersection(shapely.get_parts(shapely.voronoi_polygons(seeds)), box)
borders = shapely.segmentize(shapely.union_all(shapely.boundary(cells)), 0.003)
winding = shapely.transform(borders, lambda xy: xy + 0.0008 * numpy.sin(xy[:, ::-1] * 600))
districts = shapely.get_parts(shapely.polygonize(shapely.get_parts(winding)))
features = [{"type": "Feature", "properties": {}, "geometry": json.loads(shapely.to_geojson(each))} for each in districts]
with open(os.path.join(FOLDER, "districts.geojson"), "w") as file:
    json.dump({"type": "FeatureCollection", "features": features}, file)
print(json.dumps(f"exactextract {exactextract.__version__}"), flush=True)

for line in sys.stdin:
    started = time.perf_counter()
    with rasterio.open(RASTER) as raster:
        rows = exactextract.exact_extract(raster, features, "sum", strategy=json.loads(line))
    milliseconds = (time.perf_counter() - started) * 1000
    print(json.dumps({"milliseconds": milliseconds, "sums": [row["properties"]["sum"] for row in rows]}), flush=True)
