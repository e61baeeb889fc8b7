"""Faults in what the user gave. Each carries its `kind`, which becomes the class of R's condition."""


class InputError(ValueError):
    kind: str = "input"


class ArgumentError(InputError):
    """An argument's name, type or value."""

    kind = "argument"


class DataError(InputError):
    """The expression matrix."""

    kind = "data"


class SampleError(InputError):
    """The samples' ids or number."""

    kind = "sample"


class GeneError(InputError):
    """The gene ids."""

    kind = "gene"


class ScaleError(InputError):
    """The scale of the values."""

    kind = "scale"


class TargetError(InputError):
    """The outcome."""

    kind = "target"


class NetworkError(InputError):
    kind = "network"


class DesignError(InputError):
    """Donors, batches, covariates, a formula or a contrast."""

    kind = "design"


class SignatureError(InputError):
    """A signature, or its fit with the data."""

    kind = "signature"


class FileError(InputError):
    """What a file holds."""

    kind = "file"


class DownloadError(OSError):
    kind = "download"
