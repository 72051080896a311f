"""The built-in functions. Each is written once, over whichever arithmetic the model has."""

# Importing a module declares its functions.
from rsacheck.evaluation.functions import (  # noqa: F401
    decoding,
    descriptions,
    distributions,
    language_models,
    lists,
    numeric,
    summaries,
    text,
)
