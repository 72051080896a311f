description: >
  Two forms with equally uncertain meanings differ only in cost. The short one comes to mean the usual event, the
  long one the unusual.
source: >
  Bergen, Levy and Goodman (2016). The numbers after ~= are rounded from WebPPL, run by exact enumeration on the
  speaker of Forest's conventions model, part 1, with unequal priors and costs and with L1 and S2 added. The other
  claims are ours.
scene: ../../scenes/textbook/m_implicature.yaml
findings:
  short_form: L1(usual | short) ~= 0.680195
  long_form: L1(usual | long) ~= 0.647811
  usual_event: S2(long | usual) ~= 0.223758
  unusual_event: S2(long | unusual) ~= 0.373384
  forms_divide_the_labor:
    says: The short form makes the usual event likelier than it was, the long form less likely.
    claim: L1(usual | short) > prior(usual) > L1(usual | long)
  speaker_follows:
    says: The next speaker uses the long form more for the unusual event.
    claim: S2(long | unusual) > S2(long | usual)
  synonyms_tell_nothing:
    says: Where the two forms mean the same, the choice between them does not depend on the event.
    claim: all(S1(long | usual, lex) == S1(long | unusual, lex) for lex in lexica if lex.short == lex.long)
  long_form_already_means_unusual:
    says: One round of reasoning is not enough to overturn the prior.
    claim: L1(unusual | long) > 1/2
    expect: refuted
