"""JSON Schemas of the two kinds of file, for editors. `rsacheck verify` checks much more."""

from __future__ import annotations

from typing import Any

from rsacheck.files.reading.language_models import KEYS_OF_KIND
from rsacheck.language.model.scenes import COMPARE_KEYS

Schema = dict[str, Any]

_SCALAR: Schema = {"type": ["string", "number", "boolean", "null"]}  # all are text to rsacheck
_TEXT: Schema = {"type": ["string", "number", "boolean"]}
_FLAG: Schema = {"enum": [True, False, "true", "false"]}
_COUNT: Schema = {"type": ["integer", "string"], "minimum": 1, "pattern": "^[1-9][0-9]*$"}
_MAPPING: Schema = {"type": "object"}
_LIST: Schema = {"type": "array"}


def _either(*choices: Schema) -> Schema:
    return {"anyOf": list(choices)}


def _map(value: Schema) -> Schema:
    return {"type": ["object", "null"], "additionalProperties": value}


def _some(item: Schema) -> Schema:
    return _either(item, {"type": "array", "items": item, "minItems": 1})


def _keys(required: tuple[str, ...], keys: dict[str, tuple[Schema, str]]) -> Schema:
    properties = {key: {**schema, "description": says} for key, (schema, says) in keys.items()}
    return {
        **_MAPPING,
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


def _language_model() -> Schema:
    keys = {
        "file": (_TEXT, "The grammar or corpus, relative to this file."),
        "text": (_TEXT, "The grammar or corpus itself, after a |."),
        "order": (_COUNT, "2 for bigrams."),
        "add": (_TEXT, "What smoothing adds to each count."),
        "model": (_TEXT, "A hub name or a folder."),
        "revision": (_TEXT, "A branch, tag or commit of the model."),
        "device": (_TEXT, "Where the model runs, such as cpu."),
        "bos": (_either(_FLAG, _TEXT), "Whether a token comes before the text, or which."),
        "join": ({"enum": ["spaced", "verbatim"]}, "Whether a space is put after a context."),
        "stride": (_COUNT, "How many tokens a window advances by, in a long text."),
        "chat": (_FLAG, "Whether a context is a user's message, and a text starts the reply."),
        "unknown": (_TEXT, "The word that stands for any that the model lacks."),
        "word_boundary": (_FLAG, "Whether to apply the trailing-space correction."),
    }
    return _either(
        *(
            _keys(
                ("kind",),
                {
                    "kind": ({"const": kind}, "The kind of model."),
                    **{n: keys[n] for n in names[1:]},
                },
            )
            for kind, names in KEYS_OF_KIND.items()
        )
    )


def _scene() -> Schema:
    domain, weights = _either(_TEXT, _LIST, _MAPPING), _either(_TEXT, _map(_TEXT))
    table = {
        "file": (_some(_TEXT), "CSV, TSV, JSON or .xlsx: a path, a pattern with *, or a list."),
        "file_column": (_SCALAR, "The name of a further column, with each row's file name."),
        "sheet": (_SCALAR, "Which sheet of a workbook."),
        "format": ({"const": "pcibex"}, "Results of PCIbex or Ibex."),
        "encoding": (_TEXT, "Such as utf-16 or cp1252. UTF-8 by default."),
        "skip": (_some({"type": "integer"}), "Rows to leave out, from 1 or from -1 at the end."),
        "decimal": ({"enum": ["point", "comma"]}, "Its decimal mark."),
        "text": (_some(_SCALAR), "The columns that stay as written, so that 1.1 is not 1.10."),
        "missing": (_some(_SCALAR), "Further spellings of NA."),
        "key": (_some(_SCALAR), "The columns by which a row is looked up, as in norms[u, w]."),
        "rows": ({"const": "all"}, "The first row is the header, and all others are data."),
    }
    return _keys(
        (),
        {
            "description": (_SCALAR, "Free text."),
            "source": (_SCALAR, "Where the model comes from."),
            "extends": (_TEXT, "A base scene: a path, a sibling's name, or FILE::NAME."),
            "parameters": (
                _map(_either(_SCALAR, _map(_SCALAR))),
                "Numbers, truth values, names or mappings. alpha is 1 by default.",
            ),
            "worlds": (domain, "A list, a mapping from name to attributes, or an expression."),
            "lexicon": (
                _map(domain),
                "For each word: its worlds, their degrees, or an expression in w.",
            ),
            "utterances": (domain, "A list or an expression. By default, the lexicon's entries."),
            "prior": (weights, "A weight for every world, or an expression in w."),
            "cost": (weights, "Costs of words or utterances, or an expression in word."),
            "domains": (_map(domain), "Further finite sets, such as thresholds."),
            "define": (_map(domain), "name(arguments): an expression, a list, or cases."),
            "agents": (_map(domain), "Name(outcomes | givens): the score that is normalised."),
            "data": (
                _map(_either(_TEXT, _keys(("file",), table))),
                "Tables, as lists of records.",
            ),
            "language_models": (_map(_language_model()), "Grammars, n-grams and neural models."),
            "for_each": (_TEXT, "The trials, as in: trial in trials."),
            "observe": (_TEXT, "The probability of what happened in a trial."),
            "folds": (_TEXT, "The fold of each trial, for held_out."),
            "weight": (_TEXT, "How many times a trial counts. 1 by default."),
            "fit": (
                _either(_TEXT, {**_LIST, "items": _TEXT}),
                "The free parameters, such as 0 <= alpha <= 20 or depth in [1, 2, 3].",
            ),
            "compare": (
                {
                    "type": "object",
                    "properties": dict.fromkeys(COMPARE_KEYS, _TEXT),
                    "required": [*COMPARE_KEYS],
                    "additionalProperties": False,
                },
                "What a person did in a trial, and what the model expects, for plots and r.",
            ),
        },
    )


def _finding() -> Schema:
    sizes = {size: (_COUNT, f"The most {size}.") for size in ("worlds", "words", "utterances")}
    bounds = _keys(
        (*sizes, "length"),
        {
            **sizes,
            "length": (_COUNT, "The most words in an utterance."),
            "assume": (_TEXT, "What a scene must satisfy."),
            "examples": (_COUNT, "Sample this many scenes instead of trying all."),
            "priors": (_FLAG, "Every prior too; with examples, sampled ones."),
            "graded": (_FLAG, "With examples: vary the degrees too."),
        },
    )
    keys = {
        "claim": (_some(_TEXT), "An expression that is true or false, or a list of them."),
        "says": (_SCALAR, "The finding in words."),
        "source": (_SCALAR, "Where it comes from."),
        "scene": (_TEXT, "The one of the file's scenes that bare names mean."),
        "with": (
            _either(_map(_either(_SCALAR, _map(_SCALAR))), {"const": "fitted"}),
            "Other values for parameters; or fitted, for the best that a search finds.",
        ),
        "draws": (_COUNT, "How many draws an estimate takes. With it, log_marginal is estimated."),
        "starts": (_COUNT, "Trust a search from this many points, in place of a proof."),
        "expect": ({"enum": ["holds", "refuted"]}, "The verdict that passes."),
        "for_all": (_some(_TEXT), "A range such as alpha > 0 or n in range(1, inf), or a list."),
        "invariant": (_TEXT, "A stronger claim about each level, for an induction. It is proved."),
        "exists": (_some(_TEXT), "Ranges, as for for_all, in which some point makes it true."),
        "assume": (_TEXT, "Only the points of the ranges at which this holds."),
        "for_scenes": (bounds, "Make the claim about every small scene."),
    }
    return _either(_some(_TEXT), _keys(("claim",), keys))


def _findings_file() -> Schema:
    scene = _either(_TEXT, {"$ref": "#/definitions/scene"})
    keys = {
        "description": (_SCALAR, "Free text."),
        "source": (_SCALAR, "Where the findings come from."),
        "scene": (scene, "A path, or a scene written here."),
        "scenes": (_map(scene), "Several scenes, each with a name."),
        "optional": (_FLAG, "Skip the findings that need an extra which is not installed."),
        "findings": ({**_map(_finding()), **_MAPPING, "minProperties": 1}, "name: claim"),
    }
    return {**_keys(("findings",), keys), "definitions": {"scene": _scene()}}


def schema(kind: str) -> Schema:
    body = _scene() if kind == "scene" else _findings_file()
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": f"rsacheck {kind} file",
        **body,
    }
