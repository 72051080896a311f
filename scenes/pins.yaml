description: Three pins. Size alone picks out the small blue one, but size words are less reliable than color words.
source: Degen, Hawkins, Graf, Kreiss and Goodman (2020), When redundancy is useful
parameters: {size_fidelity: 0.8, color_fidelity: 0.99}
worlds:
  small_blue: {size: small, color: blue}
  big_blue: {size: big, color: blue}
  big_red: {size: big, color: red}
# An entry may give a degree in place of true or false. The degrees of an utterance's words multiply.
lexicon:
  small: fit(w.size == small, size_fidelity)
  big: fit(w.size == big, size_fidelity)
  blue: fit(w.color == blue, color_fidelity)
  red: fit(w.color == red, color_fidelity)
utterances: [small, big, blue, red, small blue, big blue, big red]
define:
  fit(matches, fidelity): fidelity if matches else 1 - fidelity
