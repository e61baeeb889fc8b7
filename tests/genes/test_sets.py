from nickbio.genes import built_in_gene_sets, readable


def test_only_the_collections_that_may_be_passed_on_are_shipped():
    sets = built_in_gene_sets()

    assert {collection: len(members) for collection, members in sets.items()} == {"hallmark": 50, "reactome": 1615}
    assert {"MKI67", "TOP2A"} <= set(sets["hallmark"]["HALLMARK_G2M_CHECKPOINT"])
    assert all(len(set(genes)) == len(genes) >= 5 for members in sets.values() for genes in members.values())


def test_built_in_sets_have_titles_and_other_names_are_kept():
    assert readable("HALLMARK_TNFA_SIGNALING_VIA_NFKB") == "TNF alpha signaling via NF-kB"
    assert readable("REACTOME_2_LTR_CIRCLE_FORMATION") == "2-LTR circle formation"
    assert readable("HALLMARK_of_mine") == "HALLMARK_of_mine"
