"""Results of the analyses that need no outcome."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ._result import Result

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Coexpression(Result):
    """How strongly pairs of genes correlate, by their closeness in the network.

    Attributes
    ----------
    table
        One row for each population that has pairs, in the order of the paper's Table 1.

        - `population`: ``adjacent``, ``distant``, ``distance 2`` to ``distance 6``, ``distance 7+``
          (unconnected pairs too), ``1+ triangles`` to ``5+ triangles``.
        - `kind`: ``adjacent``, ``distant``, ``distance`` or ``triangles``.
        - `n_pairs`, `mean_abs_r`, `sd_abs_r`: the sampled pairs and their absolute Pearson correlation.
        - `t_test_p`: a one-sided t-test against adjacent pairs (missing for those). Its standard error comes from
          shuffled gene names, which allows for pairs that share a gene.
        - `shuffle_p`: the same question, by counting the shuffles that differ as much.
          For ``adjacent`` it asks whether the mean is higher than in a shuffled network.
    levels
        The paper's Figure 1: `population`, `lower`, `upper`, and the `share` of its pairs with
        ``lower <= |r| < upper``. The shares of a population sum to 1.
    n_samples, n_genes, n_permutations
        The samples, the genes that could be paired, and the shuffles behind `shuffle_p`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=30, n_genes=100, rng=0)
    >>> nb.tl.coexpression(adata, n_pairs=500, n_permutations=19)
    >>> nb.get.result(adata, "coexpression").table["population"].tolist()[:3]
    ['adjacent', 'distant', 'distance 2']
    """

    table: pd.DataFrame
    levels: pd.DataFrame
    n_samples: int
    n_genes: int
    n_permutations: int


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Enrichment(Result):
    """Gene sets that are over-represented in a list of genes, or in each of several clusters.

    Attributes
    ----------
    table
        One row a test, the most striking overlap first.

        - `group`: the cluster, or ``genes`` for a single list.
        - `gene_set`: the name of the set.
        - `overlap`, `group_size`, `set_size`: counts of measured genes.
        - `expected`, `fold_enrichment`: the overlap expected by chance, and `overlap` divided by it.
        - `p_value`, `fdr`: the hypergeometric tail, and its Benjamini-Hochberg value over all rows.
          For a model's top genes they test the set's score against the outcome, as in `Analysis.pathways`.
        - `genes`: the genes of the overlap, joined by ``", "``.
    n_universe
        The number of measured genes.
    source
        Where the tested genes came from, in words.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=30, n_genes=100, rng=0)
    >>> genes = list(adata.var_names)
    >>> nb.tl.enrich(adata, {"first": genes[:10]}, genes[:5])
    >>> nb.get.result(adata, "enrich").table[["gene_set", "overlap", "expected"]]
      gene_set  overlap  expected
    0    first        5       0.5
    """

    table: pd.DataFrame
    n_universe: int
    source: str


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class BooleanRules(Result):
    """The Boolean rules that REVEAL found.

    Attributes
    ----------
    table
        One row for each gene and candidate set of inputs.

        - `gene`, `candidate`: candidates count from 0, so ``candidate == 0`` picks one row a gene.
        - `status`: ``unique``; ``several``, when other inputs fit as well or some states of the inputs were
          never seen; or ``none``, when no rule fits and the row holds the nearest miss.
        - `rule`: such as ``A AND NOT B``, or ``0`` or ``1`` for a constant.
        - `truth_table`: the output for the input states 00, 01, 10, 11 and so on; ``?`` if never seen.
        - `n_inputs`, `n_input_sets`: the size of the set, and how many sets of that size fit exactly.
        - `n_unseen`, `n_errors`: input states never seen, and transitions that the rule gets wrong.
        - `information`: the share of the output's entropy that the inputs explain; 1 is an exact fit.
    edges
        One row an input, in the order of `truth_table`: `gene`, `candidate`, `input`, and `sign`
        (1 activates, -1 represses, 0 both or unknown).
    n_transitions, n_incomplete, max_inputs
        Transitions used, transitions left out for missing values, and the limit on inputs.

    Examples
    --------
    >>> from anndata import AnnData
    >>> course = pd.DataFrame({"A": [0, 1, 1, 0, 0], "B": [0, 0, 1, 1, 0]}, index=list("01234"))
    >>> adata = AnnData(course)
    >>> nb.tl.reveal(adata)
    >>> nb.get.result(adata, "reveal").table["rule"].tolist()
    ['NOT B', 'A']
    """

    table: pd.DataFrame
    edges: pd.DataFrame
    n_transitions: int
    n_incomplete: int
    max_inputs: int

    def to_networkx(self, *, ambiguous: bool = False) -> "nx.DiGraph":
        """Give the wiring as a graph from input to gene, which :meth:`nickbio.Network.from_networkx` accepts.

        Nodes carry `status` and `rule`, and edges `sign`. A gene that no rule fits has no incoming edge.

        Parameters
        ----------
        ambiguous
            Also draw the inputs of every listed candidate, for genes that several sets of inputs fit.

        Examples
        --------
        >>> from anndata import AnnData
        >>> adata = AnnData(pd.DataFrame({"A": [0, 1, 1, 0, 0], "B": [0, 0, 1, 1, 0]}, index=list("01234")))
        >>> nb.tl.reveal(adata)
        >>> list(nb.get.result(adata, "reveal").to_networkx().edges(data="sign"))
        [('A', 'B', 1), ('B', 'A', -1)]
        """
        first = self.table[self.table["candidate"] == 0]
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from((row.gene, {"status": row.status, "rule": row.rule}) for row in first.itertuples())
        drawn = first["n_input_sets"] >= 1 if ambiguous else first["n_input_sets"] == 1
        edges = self.edges[self.edges["gene"].isin(first.loc[drawn, "gene"])]
        for (source, gene), signs in edges.groupby(["input", "gene"], observed=True)["sign"]:
            graph.add_edge(source, gene, sign=int(signs.iloc[0]) if signs.nunique() == 1 else 0)
        return graph


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PrincipalComponents(Result):
    """Principal components of the samples, plain or on the network kernel.

    Attributes
    ----------
    table
        One row a component: `component` (``PC1``, ``PC2``, ...), `variance`, `variance_ratio` and
        `cumulative_ratio`.
    scores
        One row a sample: `sample`, then ``PC1``, ``PC2``, ...
    beta
        The weight of the network; 0 is plain PCA.
    n_genes
        The number of genes used.
    variance, variance_ratio
        The columns of `table` again, as the arrays that scanpy reads.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=30, n_genes=100, rng=0)
    >>> nb.tl.pca(adata, n_comps=2)
    >>> nb.get.result(adata, "pca").scores.columns.tolist()
    ['sample', 'PC1', 'PC2']
    """

    table: pd.DataFrame
    scores: pd.DataFrame
    beta: float
    n_genes: int
    variance: np.ndarray
    variance_ratio: np.ndarray


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Clustering(Result):
    """Clusters of samples or of genes.

    Attributes
    ----------
    table
        One row for each sample or gene: its `name`, its `cluster` (``"0"`` is the largest), and `PC1` and
        `PC2`, its place in the space that was clustered.
    axis
        ``samples`` or ``genes``.
    n_clusters, beta
        The number of clusters, and the weight of the network.
    silhouette
        The mean silhouette width, from at most 2,000 rows. Near 0, the clusters are not separated.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=30, n_genes=100, rng=0)
    >>> nb.tl.cluster(adata, 2)
    >>> nb.get.result(adata, "cluster").table.columns.tolist()
    ['name', 'cluster', 'PC1', 'PC2']
    """

    table: pd.DataFrame
    axis: str
    n_clusters: int
    beta: float
    silhouette: float
