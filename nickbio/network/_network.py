"""The gene network."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from .._errors import ArgumentError, NetworkError
from .._memory import require_memory
from .._typing import Seed
from ..genes import match_ids
from ._checks import (
    Adjacency,
    check_beta,
    check_overlap,
    check_weights,
    checked_adjacency,
    finite_values,
    gene_index,
    overlaps,
)
from ._merge import merged_nodes
from ._topology import Topology

if TYPE_CHECKING:
    import networkx as nx

    from ._smoother import Smoother

Laplacian = Literal["combinatorial", "normalized", "equalized"]
Null = Literal["shuffle", "degree", "rewire"]
Root = Literal["symmetric", "cholesky"]

_TYPICAL_PULL = 10
"""In the equalised kernel with β = 1, a typical gene's neighbours weigh this many times as much as itself."""


class Network:
    """An immutable, undirected network of named genes, with non-negative edge weights.

    Make one with `from_edges`, `from_networkx`, `from_adjacency` or `nickbio.io.read_network`.
    Methods that take expression use the subgraph induced by its column names, in which a gene
    that the network lacks has no edge.

    Examples
    --------
    >>> network = nb.Network.from_edges(pd.DataFrame({"a": ["TP53", "MDM2"], "b": ["MDM2", "MDM4"]}))
    >>> network
    Network(3 genes, 2 edges)
    >>> X = pd.DataFrame([[3.0, 0.0], [0.0, 3.0]], columns=["TP53", "MDM2"])
    >>> network.kernel(X, beta=1.0).round(6)
    array([[6., 3.],
           [3., 6.]])
    """

    def __init__(self, genes: pd.Index, topology: Topology, members: np.ndarray) -> None:
        self._genes = genes
        self._topology = topology
        self._members = members

    @classmethod
    def _build(cls, adjacency: sparse.csr_array, genes: pd.Index) -> Network:
        # Rising degree makes the sweeps' branches predictable. Names break the ties, so that no
        # result, random ones included, depends on the order in which the genes were given.
        degrees = np.diff(adjacency.indptr)
        by_name = np.argsort(genes.to_numpy(), kind="stable")
        order = by_name[np.argsort(degrees[by_name], kind="stable")]
        members = order[degrees[order] > 0]
        linked = adjacency[members][:, members]
        linked.sort_indices()
        return cls(genes, Topology(linked), members)

    @classmethod
    def from_adjacency(cls, adjacency: Adjacency, genes: Iterable[object] | None = None) -> Network:
        """From a symmetric matrix, sparse or dense. A DataFrame brings its own gene names."""
        if isinstance(adjacency, pd.DataFrame):
            if set(adjacency.index) == set(adjacency.columns):
                adjacency = adjacency.loc[adjacency.columns]
            genes = adjacency.columns if genes is None else genes
        if genes is None:
            raise NetworkError("The adjacency has no gene names. Pass them as `genes`, one for each row.")
        index = gene_index(genes)
        return cls._build(checked_adjacency(adjacency, index), index)

    @classmethod
    def from_edges(
        cls, frame: pd.DataFrame, *, weight: str | None = None, genes: Iterable[object] | None = None
    ) -> Network:
        """From a table whose first two columns name the genes of each edge.

        Self-loops are dropped, and an edge given twice keeps its larger weight.

        Parameters
        ----------
        weight
            The column of edge weights. Without it every edge weighs 1.
        genes
            Further genes, which need have no edge.
        """
        frame = pd.DataFrame(frame)
        if frame.shape[1] < 2:
            raise NetworkError(f"The edge table has {frame.shape[1]} columns. It needs two columns of genes.")
        if weight is not None and weight not in frame:
            raise NetworkError(f"The edge table has no column {weight!r}. Use one of {list(frame.columns)}.")
        if (incomplete := frame.iloc[:, :2].isna().any(axis=1)).any():
            raise NetworkError(f"Row {incomplete.idxmax()!r} of the edge table lacks a gene. Remove such rows.")
        first, second = (frame.iloc[:, k].convert_dtypes().astype(str).to_numpy(object) for k in (0, 1))
        weights = np.ones(len(frame)) if weight is None else frame[weight].to_numpy(dtype=np.float64)
        check_weights(weights, first, second)
        lone = np.array([] if genes is None else [str(gene) for gene in genes], dtype=object)
        codes, names = pd.factorize(np.concatenate([first, second, lone]), sort=True)
        low, high = np.sort(codes[: 2 * len(frame)].reshape(2, -1), axis=0)
        heaviest_first = np.argsort(-weights, kind="stable")
        keep = heaviest_first[np.unique((low * len(names) + high)[heaviest_first], return_index=True)[1]]
        half = sparse.csr_array((weights[keep], (low[keep], high[keep])), shape=(len(names), len(names)))
        return cls.from_adjacency(half + half.T, names)

    @classmethod
    def from_networkx(cls, graph: nx.Graph, *, weight: str | None = "weight") -> Network:
        """From a networkx graph. Directions are ignored; an edge without the attribute `weight` weighs 1."""
        edges = [(a, b, data.get(weight, 1.0)) for a, b, data in graph.edges(data=True)]
        frame = pd.DataFrame(edges, columns=["gene_a", "gene_b", "weight"])
        return cls.from_edges(frame, weight="weight", genes=graph.nodes)

    @classmethod
    def combine(cls, networks: Sequence[Network], betas: Sequence[float]) -> Network:
        """The network whose Laplacian is Σ β_s B_s: with `beta=1` it gives the paper's equation 9."""
        if len(networks) != len(betas) or not networks:
            raise NetworkError(f"There are {len(networks)} networks and {len(betas)} betas. Give one for each.")
        for beta in betas:
            check_beta(beta)
        genes = sorted(set().union(*(network.genes for network in networks)))
        parts = [beta * net.subgraph(genes).adjacency for net, beta in zip(networks, betas, strict=True)]
        return cls.from_adjacency(sum(parts[1:], parts[0]), genes)

    @property
    def genes(self) -> pd.Index:
        """The gene names, in the order of `adjacency`."""
        return self._genes

    @property
    def n_edges(self) -> int:
        """The number of linked pairs."""
        return int(self._topology.adjacency.nnz // 2)

    @property
    def degrees(self) -> pd.Series:
        """Each gene's number of neighbours."""
        degrees = np.zeros(len(self._genes), dtype=int)
        degrees[self._members] = self._topology.degrees
        return pd.Series(degrees, index=self._genes, name="degree")

    @property
    def adjacency(self) -> sparse.csr_array:
        """A copy of the symmetric genes x genes matrix of edge weights."""
        return self._adjacency.copy()

    @cached_property
    def _adjacency(self) -> sparse.csr_array:
        entries = self._topology.adjacency.tocoo()
        members = self._members.astype(np.int32)
        shape = (len(self._genes), len(self._genes))
        return sparse.csr_array((entries.data, (members[entries.row], members[entries.col])), shape=shape)

    def edges(self) -> pd.DataFrame:
        """Each edge once: `gene_a`, `gene_b`, `weight`."""
        half = sparse.triu(self._adjacency, format="coo")
        return pd.DataFrame({"gene_a": self._genes[half.row], "gene_b": self._genes[half.col], "weight": half.data})

    def to_networkx(self) -> nx.Graph:
        """An undirected graph with the edge attribute `weight`."""
        import networkx as nx

        graph = nx.Graph()
        graph.add_nodes_from(self._genes)
        graph.add_weighted_edges_from(self.edges().itertuples(index=False))
        return graph

    def subgraph(self, genes: Iterable[object]) -> Network:
        """The network on exactly these genes, in this order."""
        if genes is self._genes:
            return self
        index = gene_index(genes)
        if index.equals(self._genes):
            return self
        positions = self._genes.get_indexer(index)
        known = np.flatnonzero(positions >= 0)
        entries = self._adjacency[positions[known]][:, positions[known]].tocoo()
        pairs = (known[entries.row], known[entries.col])
        return self._build(sparse.csr_array((entries.data, pairs), shape=(len(index), len(index))), index)

    def match(self, genes: Iterable[object]) -> Network:
        """As `subgraph`. If the network knows almost none of the names, translate its ids or else refuse."""
        matched = self.subgraph(genes)
        if matched is self or overlaps(self._genes, matched.genes):
            return matched
        translated = self.translated(matched.genes)
        check_overlap(translated.genes, matched.genes)
        return translated.subgraph(matched.genes)

    def translated(self, genes: Iterable[object]) -> Network:
        """The network with its genes named as in `genes`, whatever kind of human or mouse id each uses.

        Other genes keep their names. Nodes that are one gene merge, and a repeated edge keeps its larger weight.
        """
        index = gene_index(genes)
        matches = {} if index.isin(self._genes).all() else match_ids(self._genes, index, merge=True)
        names = pd.Index([matches.get(gene, gene) for gene in self._genes], dtype=object)
        if names.equals(self._genes):
            return self
        codes, names = pd.factorize(names)
        return self._build(merged_nodes(self._adjacency, codes), names)

    def shuffled(self, rng: Seed = None, *, null: Null = "shuffle") -> Network:
        """A random network on the same linked genes.

        Parameters
        ----------
        null
            `"shuffle"` permutes the names of the genes that have an edge, and `"degree"` does so among
            genes of similar degree; such copies share the original's solver. `"rewire"` swaps edges,
            and keeps each gene's degree exactly.
        """
        rng = np.random.default_rng(rng)
        if null not in ("shuffle", "degree", "rewire"):
            raise ArgumentError(f"null is {null!r}. Use 'shuffle', 'degree' or 'rewire'.")
        if null == "rewire":
            return Network(self._genes, self._topology.rewired(rng), self._members)
        order = rng.permutation(len(self._members))
        if null == "degree":
            order = order[np.argsort(self._topology.degree_bins[order], kind="stable")]
        return Network(self._genes, self._topology, self._members[order])

    def smoother(self, beta: float, *, laplacian: Laplacian = "combinatorial", n_jobs: int = 1) -> Smoother:
        """The operator Q, for arrays whose columns are exactly `genes`."""
        from ._smoother import EqualizedSmoother, Smoother  # the solver loads numba

        check_beta(beta)
        if beta == 0 or self.n_edges == 0:
            return Smoother(None, self._members[:0])
        if laplacian == "equalized":
            penalty = self._topology.penalty(beta * _TYPICAL_PULL / self._topology.mean_strength, "combinatorial")
            return EqualizedSmoother(penalty, self._members, n_jobs or 1)
        return Smoother(self._topology.penalty(beta, laplacian), self._members, n_jobs or 1)

    def kernel(
        self, X: pd.DataFrame, beta: float = 1.0, *, laplacian: Laplacian = "combinatorial", n_jobs: int = -1
    ) -> np.ndarray:
        """The samples x samples kernel X (I + βB)⁻¹ Xᵀ, unscaled, to a relative error below 1e-6."""
        values = finite_values(X)
        require_memory(
            8 * len(X) * (4 * len(X) + 2 * X.shape[1]),
            f"A kernel over {len(X):,} samples",
            "Use `transform`, which gives the same geometry without a samples x samples matrix.",
        )
        return self.match(X.columns).smoother(beta, laplacian=laplacian, n_jobs=n_jobs).kernel(values)

    def smooth(
        self, X: pd.DataFrame, beta: float = 1.0, *, laplacian: Laplacian = "combinatorial", n_jobs: int = -1
    ) -> pd.DataFrame:
        """X (I + βB)⁻¹: each gene's expression blended with its neighbours'."""
        values = finite_values(X)
        smoother = self.match(X.columns).smoother(beta, laplacian=laplacian, n_jobs=n_jobs)
        return pd.DataFrame(smoother.smooth(values), index=X.index, columns=X.columns)

    def transform(
        self,
        X: pd.DataFrame,
        beta: float = 1.0,
        *,
        root: Root = "symmetric",
        laplacian: Laplacian = "combinatorial",
        n_jobs: int = -1,
    ) -> pd.DataFrame:
        """Meta-features X R with R Rᵀ = (I + βB)⁻¹, whose Gram matrix is `kernel`.

        Parameters
        ----------
        root
            `"symmetric"` does not depend on gene order and stays sparse at any size. `"cholesky"` is the
            paper's lower triangular factor, which does depend on it and allows 6,000 linked genes.
        """
        values = finite_values(X)
        smoother = self.match(X.columns).smoother(beta, laplacian=laplacian, n_jobs=n_jobs)
        if root == "symmetric":
            features = smoother.root(values)
        elif root == "cholesky":
            linked, factor = smoother.cholesky(values.shape[1])
            features = values.copy()
            features[:, linked] = values[:, linked] @ factor
        else:
            raise ArgumentError(f"root is {root!r}. Use 'symmetric' or 'cholesky'.")
        return pd.DataFrame(features, index=X.index, columns=X.columns)

    def __repr__(self) -> str:
        return f"Network({len(self._genes):,} genes, {self.n_edges:,} edges)"

    def __deepcopy__(self, memo: dict[int, object]) -> Network:
        # Immutable, so scikit-learn's `clone` can share it.
        return self
