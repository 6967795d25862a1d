"""The other side of naip.ts: makes the scene, then times reads as they are asked for on stdin."""

import json
import os
import sys
import time

import numpy as np
import rasterio
from rasterio.enums import Resampling
from rasterio.transform import from_bounds, from_origin
from rasterio.vrt import WarpedVRT
from rasterio.warp import transform_bounds

WIDTH, HEIGHT = 10_500, 12_500

# The fewest requests and the most threads that GDAL can be given.
SETTINGS = {
    "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",
    "GDAL_HTTP_MULTIRANGE": "YES",
    "GDAL_HTTP_MERGE_CONSECUTIVE_RANGES": "YES",
    "GDAL_NUM_THREADS": "ALL_CPUS",
    "GDAL_CACHEMAX": 1024 * 1024 * 1024,
    "GDAL_OVERVIEW_OVERSAMPLING_THRESHOLD": "1.2",
    "GDAL_PAM_ENABLED": "NO",
}


def make(path):
    """Texture at every scale, so that each overview deflates about as a photograph does."""
    random = np.random.default_rng(1)
    patch = np.full((4, 2048, 2048), 120.0)
    for size in (1, 2, 4, 8, 16, 64, 256):
        shared = random.normal(0, 8, (1, 2048 // size, 2048 // size))
        own = random.normal(0, 2, (4, 2048 // size, 2048 // size))
        patch += (shared + own).repeat(size, 1).repeat(size, 2)
    pixels = np.tile(patch.clip(1, 255).astype("uint8"), (1, 7, 6))[:, :HEIGHT, :WIDTH]
    with rasterio.open(
        path + ".part", "w", driver="COG", width=WIDTH, height=HEIGHT, count=4, dtype="uint8",
        crs="EPSG:26911", transform=from_origin(450_000, 3_755_000, 0.6, 0.6), compress="DEFLATE",
        level=4, predictor="YES", blocksize=512, overview_resampling="AVERAGE",
    ) as target:
        target.colorinterp = [rasterio.enums.ColorInterp[name] for name in ("red", "green", "blue", "undefined")]
        target.write(pixels)
    os.rename(path + ".part", path)


def read_window(url, bbox, width, height):
    """No reprojection and no blending: less work than a map needs."""
    with rasterio.open(url) as source:
        bounds = transform_bounds("EPSG:4326", source.crs, *bbox)
        window = source.window(*bounds).round_offsets().round_lengths()
        return source.read(window=window, out_shape=(4, height, width))


def read_warped(url, bbox, width, height):
    transform = from_bounds(*transform_bounds("EPSG:4326", "EPSG:3857", *bbox), width, height)
    grid = {"crs": "EPSG:3857", "transform": transform, "width": width, "height": height}
    with rasterio.open(url) as source:
        west, _, east, _ = transform_bounds("EPSG:4326", source.crs, *bbox)
        shrinkage = (east - west) / width / source.res[0]
        level = sum(factor < shrinkage * 1.2 + 0.1 for factor in source.overviews(1)) - 1
    with rasterio.open(url, **({"overview_level": level} if level >= 0 else {})) as source:
        # One read first, which fetches the tiles side by side; the warp then finds them cached.
        source.read(window=source.window(*transform_bounds("EPSG:4326", source.crs, *bbox)))
        with WarpedVRT(source, resampling=Resampling.bilinear, NUM_THREADS="ALL_CPUS", **grid) as warped:
            return warped.read()


if not os.path.exists(sys.argv[1]):
    make(sys.argv[1])
print(json.dumps(f"rasterio {rasterio.__version__}, GDAL {rasterio.__gdal_version__}"), flush=True)
with rasterio.Env(**SETTINGS):
    for line in sys.stdin:
        job = json.loads(line)
        read = read_warped if job.pop("warp") else read_window
        started = time.perf_counter()
        pixels = read(**job)
        elapsed = (time.perf_counter() - started) * 1000
        print(json.dumps({"milliseconds": elapsed, "meanRed": float(pixels[0].mean())}), flush=True)
