"""The notes on the files of particular instruments."""

from ._note import Kind

CONTROLS = Kind(
    "controls", "Left out the controls {names:list}.", "The platform's controls were excluded.", weight="decision"
)
WELLS_AVERAGED = Kind(
    "wells_averaged",
    "Repeated wells were averaged for {n:,} pairs of target and sample, over the wells that have a Ct.",
    "The Ct values of repeated wells were averaged, over the wells that amplified.",
    weight="decision",
)
ONE_GENOME = Kind(
    "one_genome",
    "The reference has several genomes. Only the genes of {genome} were kept, which have {share:.0%} of the counts.",
    "Of a reference of several genomes, the genes of {genome} were analysed.",
    weight="decision",
)
FOREIGN_CELLS = Kind(
    "foreign_cells",
    "Another genome has most of the counts in {n:#cell}. Leave such cells out before an analysis.",
    methods="",
    weight="decision",
)
