description: >
  Tall for a person, or for a basketball player? An adjective that fits what is expected of the group suggests the
  wider class.
source: >
  Tessler, Lopez-Brau and Goodman (2017). The numbers after ~= are rounded from WebPPL, run by exact enumeration on
  Probabilistic Language Understanding, chapter 5, last program. The other claims are ours.
scene: ../../scenes/textbook/comparison_class.yaml
findings:
  tall_basketballer: L1(_, people | tall, basketballers) ~= 0.580904
  short_basketballer: L1(_, people | short, basketballers) ~= 0.407529
  tall_gymnast: L1(_, people | tall, gymnasts) ~= 0.415100
  short_gymnast: L1(_, people | short, gymnasts) ~= 0.586817
  height: mean_height(tall, basketballers) ~= 1.113210
  expected_adjective_suggests_the_wide_class:
    says: >
      A tall basketball player is tall for a person; a short one is short for a player. Gymnasts are the reverse.
    claim:
      - L1(_, people | tall, basketballers) > 1/2 > L1(_, people | short, basketballers)
      - L1(_, people | short, gymnasts) > 1/2 > L1(_, people | tall, gymnasts)
  short_basketballer_outgrows_tall_gymnast:
    says: A "short" basketball player is taken to be taller than a "tall" gymnast.
    claim: mean_height(short, basketballers) > mean_height(tall, gymnasts)
  mirror_image_on_a_symmetric_grid:
    says: If heights run from -3 to 3, tall players and short gymnasts mirror each other exactly.
    with: {top: 3}
    claim: L1(_, people | tall, basketballers) == L1(_, people | short, gymnasts)
  mirror_image_on_the_published_grid:
    says: The program's heights stop at 8/3, which breaks the symmetry.
    claim: L1(_, people | tall, basketballers) == L1(_, people | short, gymnasts)
    expect: refuted
