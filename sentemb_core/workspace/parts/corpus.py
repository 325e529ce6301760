"""What a workspace holds for the Corpus page. The picks that are row numbers are kept with their data set."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from sentemb_core.corpus.sample_sizes import DEFAULT_SIZE, SampleSize
from sentemb_core.workspace.parts.methods import MethodId

ClusterCount = Literal[2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 50]
HitCount = Literal[10, 20, 50]
DuplicateOrder = Literal["closest", "borderline"]
LEAST_THRESHOLD = 0.5
LONGEST_KEPT_QUERY = 100_000  # a query that is too long to search for stays in its box, up to this many characters


@dataclass
class CorpusPart:
    """The choices on Corpus."""

    view: Literal["maps", "search", "duplicates", "agreement", "downloads"] = "maps"
    projection: Literal["umap", "pca", "tsne"] = "umap"
    colour: MethodId | None = None  # the method whose clusters colour the maps; "" or None means the labels, if any
    clusters: ClusterCount = 8
    sample_size: SampleSize = DEFAULT_SIZE  # how many sentences the projection is fitted on
    every_point: bool = True  # whether a private server also places the other sentences on the maps
    large: bool = False  # whether the maps are drawn two to a row
    query: Annotated[str, Field(max_length=LONGEST_KEPT_QUERY)] = ""
    count: HitCount = 10  # how many search results are listed
    threshold: Annotated[float, Field(ge=LEAST_THRESHOLD, le=1)] = 0.9  # the least cosine of a near-duplicate
    order: DuplicateOrder = "closest"  # which near-duplicates are listed first
