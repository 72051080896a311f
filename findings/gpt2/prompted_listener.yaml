description: A literal listener who is an instruction-tuned model, asked which animal is meant. The speaker and listener above it are the usual ones.
source: Ours. The numbers are from transformers alone.
optional: true
scene:
  language_models:
    t5: {kind: transformers, model: google/flan-t5-small}
  worlds: [cat, dog, bird]
  utterances: ["It is an animal.", "It is a pet.", "It barks.", "It can fly."]
  define:
    question(u): 'append("Which is it: a cat, a dog or a bird?", u)'
  agents:
    L0(w | u): t5(w | question(u))
findings:
  the_model_knows_who_barks: L0(dog | "It barks.") ~= 0.54
  a_pet_is_a_cat:
    says: Taken literally, "a pet" is more likely the dog. But a speaker who meant the dog would have said that it barks.
    claim:
      - L0(dog | "It is a pet.") > L0(cat | "It is a pet.")
      - L1(cat | "It is a pet.") > L1(dog | "It is a pet.")
      - L1(cat | "It is a pet.") ~= 0.41
