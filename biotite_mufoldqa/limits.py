"""Sizes beyond which input is refused. All lie well above real use."""

__all__ = [
    "MAX_ALL_PAIRS_MODELS",
    "MAX_ARCHIVE_BYTES",
    "MAX_COORDINATE",
    "MAX_FILE_BYTES",
    "MAX_MODELS",
    "MAX_RESIDUES",
]

MAX_RESIDUES = 10_000
MAX_MODELS = 100_000
# Only for methods that compare every model with every other
MAX_ALL_PAIRS_MODELS = 20_000
MAX_FILE_BYTES = 2 * 2**30
MAX_ARCHIVE_BYTES = 64 * 2**30
# Beyond this, float32 no longer resolves a hundredth of an angstrom
MAX_COORDINATE = 100_000.0
