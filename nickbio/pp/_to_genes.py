from ..preparation._to_genes import to_genes  # noqa: F401
