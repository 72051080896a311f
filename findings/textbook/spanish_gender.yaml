description: >
  From a masculine or a paired plural ("médicos/as"), a listener infers the share of women in a profession. Costs
  matter more the further that share is from half.
source: >
  Yeaton and Muelas Gil, Forest, "Spanish gender". The numbers after ~= are rounded from WebPPL, run by exact
  enumeration on its last program. The other claims are ours.
scene: ../../scenes/textbook/spanish_gender.yaml
findings:
  masculine_trucker: women(masculine, trucker) ~= 0.196133
  paired_trucker: women(paired, trucker) ~= 0.385740
  masculine_hairdresser: women(masculine, hairdresser) ~= 0.739138
  paired_hairdresser: women(paired, hairdresser) ~= 0.665086
  masculine_lowers_the_estimate:
    says: The masculine plural suggests fewer women than the stereotype does.
    claim: all(women(masculine, job) < stereotype(job) for job in jobs)
  paired_form_pulls_toward_half:
    says: The paired form suggests a more even split than the masculine.
    claim: all(abs(women(paired, job) - 1/2) < abs(women(masculine, job) - 1/2) for job in jobs)
  overlapping_bounds_make_the_paired_form_vacuous:
    claim: all(L0(w | paired, 0.535, 0.485) == L0(w | silence, 0.535, 0.485) for w in worlds)
  paired_form_always_suggests_more_women:
    says: Among hairdressers it suggests fewer.
    claim: all(women(paired, job) > women(masculine, job) for job in jobs)
    expect: refuted
