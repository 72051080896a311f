description: '"Raced" is a past tense far more often than it opens a reduced relative clause.'
source: A small grammar in the style of Hale (2001), with invented weights.
language_models:
  grammar: {kind: pcfg, file: garden_path.pcfg}
define:
  reduced: '"the horse raced past the barn fell ."'
  unreduced: '"the horse that was raced past the barn fell ."'
