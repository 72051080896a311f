description: Whether a generic is endorsed depends on how its prevalence compares with that of other kinds.
source: >
  The model of Tessler and Goodman (2019), with invented priors and invented judgments, so the fit is no evidence for
  it. The claims are ours. The numbers after ~= are rounded from a separate Python script of the same equations.
scene: ../../scenes/studies/tessler_goodman_2019.yaml
findings:
  endorsements:
    claim:
      - S1(generic | 0.5, lays_eggs) ~= 0.879585
      - S1(generic | 0.5, is_female) ~= 0.500000
      - S1(generic | 0.1, carries_malaria) ~= 0.772153
  same_prevalence_different_verdicts:
    says: Half of robins lay eggs and half are female, but "robins lay eggs" is the better generic.
    claim: S1(generic | 0.5, lays_eggs) > S1(generic | 0.5, is_female)
  rare_property_is_endorsed:
    says: One in ten is enough for "mosquitoes carry malaria", since other kinds hardly ever do.
    claim: S1(generic | 0.1, carries_malaria) > 1/2
  prevalence_decides:
    says: The more prevalent property need not make the better generic.
    claim: S1(generic | 0.5, is_female) > S1(generic | 0.1, carries_malaria)
    expect: refuted
  fit:
    claim:
      - correlation([predicted(row) for row in judgments], [row.agreed / row.asked for row in judgments]) ~= 0.991809
      - log_likelihood ~= -47.366674
  middle_alpha_fits_best:
    says: The invented judgments are likelier at alpha 2 than at 1 or 4.
    claim: all(log_likelihood > at(log_likelihood, alpha=other) for other in [1, 4])
