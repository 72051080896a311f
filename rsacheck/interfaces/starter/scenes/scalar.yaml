# yaml-language-server: $schema=../schemas/scene.json
description: A speaker reports whether some or all of the apples are red.
worlds: [partial, total]
lexicon:
  some: [partial, total]
  all: [total]
