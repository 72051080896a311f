description: A generic, such as "robins lay eggs", says that the property's prevalence is above an unknown threshold.
source: >
  The equations of Tessler and Goodman (2019), The language of generalization, as linglib restates them, on a grid.
  The priors and the judgments are invented; no person was asked.
parameters: {alpha: 2}
worlds: "[0.01] + range(0.1, 0.9, 0.1) + [0.99]"   # the share of the kind that has the property
utterances: [generic, silence]
domains:
  thresholds: range(0, 0.95, 0.05)
  properties: [lays_eggs, is_female, carries_malaria, has_wings]
data:
  judgments: invented_generic_judgments.csv
define:
  # Invented: the share of kinds that can have the property, and a beta distribution of prevalence among those.
  belief(f):
    lays_eggs: record(possible=0.3, a=5, b=5)
    is_female: record(possible=1, a=10, b=10)
    carries_malaria: record(possible=0.1, a=1, b=9)
    has_wings: record(possible=0.4, a=10, b=1)
  # A row of the table is a record, with one field for each column.
  predicted(row): S1(generic | row.prevalence, row.property)
  # Binomial, without the coefficients, which no parameter affects.
  log_likelihood: >
    sum(row.agreed * log(predicted(row)) + (row.asked - row.agreed) * log(1 - predicted(row)) for row in judgments)
agents:
  # The beta part is an agent of its own, so that it is normalised before it is mixed.
  Present(w | f in properties): w^(belief(f).a - 1) * (1 - w)^(belief(f).b - 1)
  Prior(w | f in properties): belief(f).possible * Present(w | f) + (1 - belief(f).possible) * (w == 0.01)
  # Here it is the literal listener who infers the threshold.
  L0(w, t in thresholds | u, f in properties): Prior(w | f) * (u == silence or w > t)
  S1(u | w, f in properties): L0(w, _ | u, f)^alpha
