"""Makes up districts at 60°N, and writes them to pysal.json with PySAL's, SciPy's and statsmodels' answers.

pip install esda libpysal tobler statsmodels pyproj
"""
import json
from pathlib import Path

import esda, geopandas, libpysal, numpy, pyproj, scipy, shapely, statsmodels, tobler
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

random = numpy.random.default_rng(41)
land = shapely.box(10, 59, 14, 61)
seeds = shapely.multipoints(random.uniform([10, 59], [14, 61], (70, 2)))
cells = [cell & land for cell in shapely.voronoi_polygons(seeds, extend_to=land).geoms]
shapes = [shapely.transform(cell, lambda xy: xy.round(4)) for cell in cells] + [shapely.box(14.5, 60, 14.8, 60.2)]
districts = geopandas.GeoDataFrame(geometry=shapes, crs=4326)
x, y = shapely.get_coordinates(shapely.centroid(shapes)).T
risk = 0.01 + 0.016 * numpy.exp(-((x - 11) ** 2 + 4 * (y - 60.5) ** 2)) - 0.012 * numpy.exp(-((x - 13) ** 2 + 4 * (y - 59.4) ** 2) / 1.5)
districts["people"] = random.integers(2000, 20000, len(shapes))
districts["cases"] = random.poisson(numpy.maximum(risk, 0.0005) * districts.people).astype(float)
districts.loc[[5, 30], "cases"] = numpy.nan

known = districts.dropna().reset_index(drop=True)
rate = (known.cases / known.people).values
points = shapely.get_coordinates(shapely.centroid(known.geometry.values))
geod = pyproj.Geod(ellps="WGS84")


def nearest(k):
    gaps = [[geod.inv(*a, *b)[2] for b in points] for a in points]
    return libpysal.weights.W({at: list(numpy.argsort(row)[1 : k + 1]) for at, row in enumerate(gaps)})


def test(weights):
    g = esda.G_Local(rate, weights(), transform="B", star=True, permutations=0)
    local = esda.Moran_Local(rate, weights(), permutations=0)
    overall = esda.Moran(rate, weights(), permutations=0)
    return {
        "gi_z": g.Zs, "p": 2 * g.p_norm, "q": stats.false_discovery_control(2 * g.p_norm), "local_i": local.Is,
        "clustering": {"morans_i": overall.I, "z": overall.z_rand, "p": overall.p_rand, "z_normal": overall.z_norm, "p_normal": overall.p_norm},
    }


zones = geopandas.GeoDataFrame(crs=4326, geometry=[
    shapely.box(9, 58, 11.3, 60.1),
    shapely.Polygon([(11.5, 59.2), (13.9, 59.5), (12.5, 60.9)], [[(12.3, 59.7), (12.9, 59.7), (12.6, 60.1)]]),
    shapely.MultiPolygon([shapely.box(10.5, 60.5, 10.6, 60.6), shapely.box(13.8, 60.1, 14.6, 60.8)]),
])
# Edges are straight in degrees, and need corners along them to stay so on an equal-area plane.
flat = lambda layer: layer.set_geometry(layer.segmentize(0.001)).to_crs(6933)
shared = tobler.area_weighted.area_interpolate(
    flat(districts), flat(zones), extensive_variables=["people"], allocate_total=False)
counts = [0, 0.01, 0.4, 1, 2, 3.7, 10, 55, 99, 100, 1234, 1e6, 3e9]

answers = {
    "versions": {each.__name__: each.__version__ for each in (esda, libpysal, tobler, scipy, statsmodels)},
    "districts": json.loads(districts.to_json(drop_id=True)),
    "queen": test(lambda: libpysal.weights.Queen.from_dataframe(known, use_index=False)),
    "nearest": test(lambda: nearest(6)),
    "smoothed_rate": esda.smoothing.Empirical_Bayes(known.cases.values, known.people.values).r.ravel(),
    "zones": json.loads(zones.to_json(drop_id=True)),
    "people": shared.people.values,
    "poisson": [[k, stats.chi2.ppf(0.025, 2 * k) / 2 if k else 0, stats.chi2.ppf(0.975, 2 * k + 2) / 2] for k in counts],
    "wilson": [[k, n, *proportion_confint(k, n, method="wilson")] for k, n in [(1, 3), (7, 20), (450, 100000)]],
    "normal": [[z, 2 * stats.norm.sf(z)] for z in [0, 0.3, 1.7, 1.75, 1.96, 5, 12, 35]],
}
short = json.loads(json.dumps(answers, default=lambda array: array.tolist()), parse_float=lambda text: float(f"{float(text):.12g}"))
Path(__file__).with_name("pysal.json").write_text(json.dumps(short, separators=(",", ":")) + "\n")
