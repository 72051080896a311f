description: >
  A speaker rates a performance, giving weight h to being informative and the rest to being kind. The listener
  infers both rating and h.
source: >
  Yoon, Tessler, Goodman and Frank (2016). The numbers after ~= are rounded from WebPPL, run by exact enumeration on
  Probabilistic Language Understanding, chapter 9, the first pragmatic-listener program. The other claims are ours.
scene: ../../scenes/textbook/white_lies.yaml
findings:
  literal: L0(4 | good) ~= 0.380000
  blunt_speaker: S1(terrible | 1, 0.9) ~= 0.717851
  torn_speaker: S1(amazing | 1, 0.5) ~= 0.286158
  listener_on_rating: L1(3, _ | good) ~= 0.762734
  listener_on_honesty: mean_honesty(good) ~= 0.416973
  kind_speaker_lies:
    says: A speaker who cares mostly for kindness calls the worst performance amazing.
    claim: argmax(S1(* | 1, 0.05)) == [amazing]
  honest_speaker_does_not:
    says: One who cares mostly for truth calls it terrible.
    claim: argmax(S1(* | 1, 0.9)) == [terrible]
  harsh_words_signal_honesty:
    says: A harsh word suggests an honest speaker.
    claim: mean_honesty(terrible) > mean_honesty(amazing)
  harsh_words_mirror: L0(1 | terrible) == L0(2 | bad)
  praise_is_taken_at_face_value:
    says: The pragmatic listener discounts "amazing".
    claim: L1(5, _ | amazing) >= L0(5 | amazing)
    expect: refuted
