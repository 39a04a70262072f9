"""Which libraries are imported ahead of a notebook because its own code names them."""

import re
from collections.abc import Iterable

# Each is slow to import, and safe to import unconfined and then to fork. The list is closed, so a
# submission can only choose among them.
_SLOW = """
altair babypandas bs4 datascience folium folium.plugins geopandas ipywidgets networkx nltk
otter.export plotly.express plotly.figure_factory plotly.graph_objects plotly.graph_objs
plotly.offline polars pyarrow requests scipy.optimize scipy.stats seaborn sklearn.cluster
sklearn.compose sklearn.datasets sklearn.decomposition sklearn.ensemble sklearn.feature_extraction
sklearn.impute sklearn.linear_model sklearn.metrics sklearn.model_selection sklearn.neighbors
sklearn.pipeline sklearn.svm sklearn.tree statsmodels.api statsmodels.formula.api sympy torch
torchvision
"""
_MODULES = frozenset(_SLOW.split())
_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +)?import +([^\n#;]{1,300})", re.MULTILINE)


def slow_imports(sources: Iterable[str]) -> tuple[str, ...]:
    """The modules on the list that this code imports."""
    found = set()
    for package, names in (each for source in sources for each in _IMPORT.findall(source)):
        for name in re.findall(r"[\w.*]+|\(", names):
            parts = f"{package}.{name}".strip(".").split(".")[:3]
            found |= {".".join(parts[:length]) for length in (1, 2, 3)}
    return tuple(sorted(found & _MODULES))
