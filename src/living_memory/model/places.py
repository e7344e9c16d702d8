"""Where AIOSON keeps the files that several subjects speak of."""

AIOSON_RULES = ".aioson/rules/"
DATABASE = ".aioson/runtime/aios.sqlite"
FEATURE_TABLE = ".aioson/context/features.md"
