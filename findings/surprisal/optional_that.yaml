description: >
  Without "that", the first word of a clause must announce both that a clause has begun and what
  it is about. With it, the two pieces of news come one at a time.
source: The effect is Levy and Jaeger's (2007); the grammar is ours, with invented weights.
scene:
  language_models:
    grammar:
      kind: pcfg
      text: |
        S -> 'I' 'know' Object [0.8] | 'I' 'know' Complement [0.2]
        Object -> 'it' [1/2] | 'him' [1/2]
        Complement -> 'that' Clause [1/2] | Clause [1/2]
        Clause -> Subject 'left' [1]
        Subject -> 'she' [1/4] | 'they' [1/4] | 'we' [1/4] | 'he' [1/4]
  define:
    bare: surprisals(grammar, "I know she left")
    marked: surprisals(grammar, "I know that she left")
findings:
  that_lowers_the_peak:
    says: One word of log2(40) bits becomes two, of log2(10) and 2.
    claim: log2(10) == max(marked) < max(bare) == log2(40)
  that_evens_out_the_information: variance(marked) < variance(bare)
  that_adds_no_information:
    says: In this grammar the two forms are equally likely, so only the spread differs.
    claim: sum(marked) == sum(bare)
