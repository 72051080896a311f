description: The pins described in English, word by word, with a noun. Size alone picks out the small blue one.
source: Waldon and Degen (2021), Modeling cross-linguistic production of referring expressions
# The standard _word and _inc agents work on graded meanings as they are.
extends: pins.yaml
parameters: {alpha: 7, color_fidelity: 0.95}
lexicon: {pin: 1}
cost: 0 if word == pin else 0.1
utterances: [small pin, big pin, blue pin, red pin, small blue pin, big blue pin, big red pin]
