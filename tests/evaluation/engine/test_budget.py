import pytest

import nickbio as nb
from nickbio.models._nick import _cohort, _geometry


@pytest.mark.parametrize("shape", [(60, 100), (700, 60)], ids=["kernel", "gene space"])
def test_the_largest_need_for_memory_is_checked_before_any_work(shape, monkeypatch):
    events, share = [], _geometry.Geometry._share
    monkeypatch.setattr(_cohort, "require_memory", lambda n_bytes, *_: events.append(n_bytes))
    monkeypatch.setattr(_geometry.Geometry, "_share", lambda self: events.append(0) or share(self))
    adata = nb.datasets.simulate(n_samples=shape[0], n_genes=shape[1])
    nb.tl.analyze(adata, "outcome", n_repeats=1, n_permutations=2, n_jobs=1)
    start = events.index(0)
    assert max(events[:start]) > max(events[start:]) > 0
