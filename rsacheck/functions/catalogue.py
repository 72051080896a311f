"""Every built-in function, by name."""

from rsacheck.functions import (  # noqa: F401 (importing a module declares its functions)
    decoding,
    descriptions,
    distributions,
    language_models,
    lists,
    numeric,
    statistics,
    summaries,
    text,
)
from rsacheck.functions.declaration import DECLARED

BUILT_INS = DECLARED
