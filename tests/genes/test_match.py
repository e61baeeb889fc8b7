import numpy as np
import pytest

import nickbio as nb
from nickbio.genes import id_kind, match_ids, translate_ids

SYMBOLS = ["TP53", "SEPTIN2", "ERBB2"]
SPELLINGS = {
    "ensembl": ["ENSG00000141510", "ENSG00000168385", "ENSG00000141736"],
    "versions": ["ENSG00000141510.18", "ENSG00000168385.3_4", "ENSG00000141736.14"],
    "joined": ["ENSG00000141510.18|TP53", "SEPT2_ENSG00000168385", "ENSG00000141736_at"],
    "entrez": ["7157", "4735", "2064"],
    "floats": ["7157.0", "4735.0", "2064.0"],
    "tcga": ["TP53|7157", "?|4735", "ERBB2|999999999"],
    "depmap": ["TP53 (7157)", "SEPT2 (4735)", "ERBB2 (2064)"],
    "uniprot": ["P04637", "Q15019-2", "sp|P04626|ERBB2_HUMAN"],
    "old": ["TP53", "SEPT2", "HER2"],
    "typed": [" tp53", "Septin2 ", "erbb2"],
    "mouse": ["Trp53", "Septin2", "Erbb2"],
    "mouse ensembl": ["ENSMUSG00000059552.13", "ENSMUSG00000026276", "ENSMUSG00000062312"],
}


@pytest.mark.parametrize("kind", SPELLINGS)
def test_every_kind_of_id_meets_every_other(kind):
    for other in (SYMBOLS, *SPELLINGS.values()):
        assert match_ids(SPELLINGS[kind], other[::-1]) == dict(zip(SPELLINGS[kind], other, strict=True))


def test_equal_ids_come_first_and_no_id_is_used_twice():
    both = ["SEPT2", "SEPTIN2"]
    assert match_ids(both, both[::-1]) == {"SEPT2": "SEPT2", "SEPTIN2": "SEPTIN2"}
    assert match_ids(both, ["SEPT2", "MYC"]) == {"SEPT2": "SEPT2"}
    assert match_ids(both, ["4735"]) == {"SEPTIN2": "4735"}
    assert match_ids(both, ["4735"], merge=True) == {"SEPT2": "4735", "SEPTIN2": "4735"}
    assert match_ids(["4735"], ["SEPT2", "NEDD5"]) == {}


def test_a_name_of_several_genes_is_left_alone():
    # p38 has named MAPK14, MAPK1, CRK and others; SEPT2 is also an alias of SEPTIN6, but was SEPTIN2's symbol.
    assert match_ids(["p38", "TP53", "SEPT2"], ["MAPK14", "MAPK1", "CRK", "SEPTIN6", "TP53"]) == {"TP53": "TP53"}


def test_the_copy_on_the_y_chromosome_gives_way():
    ids = ["ENSG00000002586.20_PAR_Y", "ENSG00000002586.20"]
    assert match_ids(["CD99"], ids) == {"CD99": ids[1]}
    assert match_ids(ids, ["CD99"]) == {ids[1]: "CD99"}


def test_ensembl_versions_are_ignored_in_any_organism():
    assert match_ids(["ENSDARG00000035559.7"], ["ENSDARG00000035559"]) == {"ENSDARG00000035559.7": "ENSDARG00000035559"}


@pytest.mark.parametrize(("first", "last"), [(1, 3), (0, 300), (1, 6000), (1, 45_000), (7_892_501, 7_900_000)])
def test_probe_numbers_are_not_entrez_ids(first, last):
    numbers = np.arange(first, last + 1)
    filtered = np.random.default_rng(0).permutation(numbers)[:200]
    assert translate_ids(numbers) == translate_ids(filtered) == {}
    assert id_kind(filtered) is None


def test_names_of_other_organisms_are_not_read_as_human_aliases():
    yeast = ["CDC28", "ACT1", "SSA1", "GAL4", "HIS3", "URA3", "STE2", "CLN2", "PHO85", "SWI4", "YAL001C", "TUB1"]
    assert translate_ids(yeast) == {}
    assert translate_ids(f"G{i}" for i in range(100)) == {}


def test_mouse_genes_stay_mouse_genes_and_paralogues_stay_apart():
    assert translate_ids(["Trp53", "Myc", "C3"], "ensembl")["C3"] == "ENSMUSG00000024164"
    assert translate_ids(["Trp53"], "entrez") == {"Trp53": "22059"}
    assert translate_ids(["Trp53"], "uniprot") == {}
    assert match_ids(["ENSMUSG00000035804", "ENSMUSG00000000215"], ["Ins2", "Ins1"]) == {
        "ENSMUSG00000035804": "Ins1",
        "ENSMUSG00000000215": "Ins2",
    }
    assert match_ids(["Ins1"], ["Ins2"]) == {}


def test_matching_is_one_to_one_and_the_same_in_any_order_or_direction():
    adata = nb.datasets.example()
    ours = list(adata.var_names)
    theirs = list(dict.fromkeys(translate_ids(ours).values()))
    matches = match_ids(ours, theirs)
    assert sum(a != b for a, b in matches.items()) > 100
    assert match_ids(theirs[::-1], ours[::-1]) == {b: a for a, b in matches.items()}
    assert len(set(matches.values())) == len(matches)
