"""Every built-in function, by name."""

from rsacheck.language.functions import (  # noqa: F401 (importing a module declares its functions)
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
from rsacheck.language.functions.declaration import DECLARED

BUILT_INS = DECLARED
