/-! ## The interval operations are sound

`K` is any ordered field, such as the real numbers, which core Lean does not have. No export needs
this file. To check it, add it to one, before the line "The models".
-/

namespace Soundness
open Interval Lean.Grind Std
attribute [local instance] Semiring.natCast
set_option linter.unusedSectionVars false
variable {K : Type} [Field K] [LE K] [LT K] [LawfulOrderLT K] [IsLinearOrder K] [OrderedRing K]
  {a b : Interval} {x y e f r s : K}

/-- |e| ≤ r -/
def AtMost (e r : K) : Prop := -r ≤ e ∧ e ≤ r
def Has (a : Interval) (x : K) : Prop := AtMost (x * a.den - (a.pos - a.neg)) a.radius

theorem cast_add (m n : Nat) : ((m.add n : Nat) : K) = m + n := Semiring.natCast_add m n
theorem cast_mul (m n : Nat) : ((m.mul n : Nat) : K) = m * n := Semiring.natCast_mul m n
theorem cast_zero : ((0 : Nat) : K) = 0 := Semiring.natCast_zero
theorem cast_one : ((1 : Nat) : K) = 1 := Semiring.natCast_one
theorem cast_two : ((2 : Nat) : K) = 2 := (Semiring.ofNat_eq_natCast 2).symm
theorem cast_nonneg (n : Nat) : (0 : K) ≤ n := OrderedRing.natCast_nonneg
theorem cast_le {m n : Nat} (h : m ≤ n) : (m : K) ≤ n := OrderedRing.natCast_le_natCast_of_le m n h
theorem cast_lt {m n : Nat} (h : m < n) : (m : K) < n := OrderedRing.natCast_lt_natCast_of_lt m n h
theorem cast_sub (m n : Nat) : (((m.sub n : Nat) : K) = m - n ∧ (n : K) ≤ m) ∨
    (((m.sub n : Nat) : K) = 0 ∧ (m : K) ≤ n) := by
  rcases Nat.le_total n m with h | h
  · have := cast_add (K := K) (m.sub n) n
    rw [show (m.sub n).add n = m from Nat.sub_add_cancel h] at this
    exact .inl ⟨by grind, cast_le h⟩
  · exact .inr ⟨by rw [show m.sub n = 0 from Nat.sub_eq_zero_of_le h, cast_zero], cast_le h⟩
/-- Division leaves a remainder. -/
theorem cast_div (m : Nat) {d : Nat} (h : 0 < d) :
    ∃ rest : K, (m : K) = d * (m.div d : Nat) + rest ∧ 0 ≤ rest ∧ rest ≤ d := by
  refine ⟨(m % d : Nat), ?_, cast_nonneg _, cast_le (Nat.le_of_lt (Nat.mod_lt m h))⟩
  rw [← cast_mul, ← cast_add]
  exact congrArg _ (Nat.div_add_mod m d).symm

theorem AtMost.mul (h : AtMost e r) (k : AtMost f s) : AtMost (e * f) (r * s) := by
  unfold AtMost at *
  have p (u v : K) := @OrderedRing.mul_nonneg K _ _ _ _ _ _ u v
  have := p (r - e) (s - f) (by grind) (by grind)
  have := p (r + e) (s + f) (by grind) (by grind)
  have := p (r - e) (s + f) (by grind) (by grind)
  have := p (r + e) (s - f) (by grind) (by grind)
  grind
theorem AtMost.nat (n : Nat) : AtMost (n : K) n := by
  have := cast_nonneg (K := K) n
  unfold AtMost; grind
theorem AtMost.cancel (h : AtMost (e * s) (r * s)) (positive : 0 < s) : AtMost e r := by
  unfold AtMost at *
  exact ⟨(Field.IsOrdered.mul_le_mul_iff_of_pos_right positive).1 (by grind),
    (Field.IsOrdered.mul_le_mul_iff_of_pos_right positive).1 h.2⟩

theorem has_everything (x : K) : Has everything x := by
  simp only [Has, AtMost, everything, cast_zero]; grind
theorem has_ratio (m n : Nat) (h : x * n = m) : Has (ratio m n) x := by
  simp only [Has, AtMost, ratio, cast_zero]; grind
theorem has_one : Has one (1 : K) := has_ratio 1 1 (by grind)

theorem Has.negate (h : Has a x) : Has a.negate (-x) := by
  simp only [Has, AtMost, Interval.negate] at *; grind
theorem Has.add (h : Has a x) (k : Has b y) : Has (a.add b) (x + y) := by
  have := h.mul (.nat b.den)
  have := k.mul (.nat a.den)
  simp only [Has, AtMost, Interval.add, cast_add, cast_mul] at *; grind
theorem Has.product (h : Has a x) (k : Has b y) : Has (a.mul b) (x * y) := by
  have middle (c : Interval) : AtMost (c.pos - c.neg : K) (c.pos + c.neg) := by
    have := cast_nonneg (K := K) c.pos
    have := cast_nonneg (K := K) c.neg
    unfold AtMost; grind
  have one := AtMost.mul h k
  have two := AtMost.mul h (middle b)
  have three := (middle a).mul k
  clear h k middle
  simp only [Has, AtMost, Interval.mul, cast_add, cast_mul] at *; grind

theorem Has.positive (h : Has a x) (k : a.isPositive = true) : 0 < x := by
  have := cast_lt (K := K) (Nat.le_of_ble_eq_true k)
  have := @OrderedRing.mul_nonpos_of_nonpos_of_nonneg K _ _ _ _ _ _ x a.den
  have := cast_nonneg (K := K) a.den
  simp only [Has, AtMost, cast_add] at *; grind
theorem Has.negative (h : Has a x) (k : a.isNegative = true) : x < 0 := by
  have := h.negate.positive k
  grind

theorem middle_is (a : Interval) : ((a.middle : K) = a.pos - a.neg ∧ (a.neg : K) ≤ a.pos) ∨
    ((a.middle : K) = a.neg - a.pos ∧ (a.pos : K) ≤ a.neg) := by
  have := cast_sub (K := K) a.pos a.neg
  have := cast_sub (K := K) a.neg a.pos
  simp only [middle, cast_add]; grind
theorem Has.size (h : Has a x) : AtMost (x * a.den) a.size := by
  have := middle_is (K := K) a
  simp only [Has, AtMost, Interval.size, cast_add] at *; grind
theorem Has.eitherSign (h : Has a x) : Has a.eitherSign x ∧ Has a.eitherSign (-x) := by
  have := h.size
  simp only [Has, AtMost, Interval.eitherSign, cast_zero] at *; grind

/-- For m = pos − neg and e = x · den − m, it comes down to |r² + m e| ≤ r |m + e|. -/
theorem inverse_bound (m : K) (h : AtMost e r) (large : r ≤ m) (hy : y * (m + e) = s) (hs : 0 ≤ s)
    (positive : 0 < m + e) : AtMost (y * (m * m - r * r) - m * s) (r * s) := by
  refine AtMost.cancel (s := m + e) ?_ positive
  unfold AtMost at *
  have p (u v : K) := @OrderedRing.mul_nonneg K _ _ _ _ _ _ u v
  have := p s _ hs (p (m + r) (r + e) (by grind) (by grind))
  have := p s _ hs (p (m - r) (r - e) (by grind) (by grind))
  subst hy
  clear p h large hs positive
  grind
theorem Has.inverse (h : Has a x) (hy : y * x = 1) : Has a.inverse y := by
  have hm := middle_is (K := K) a
  have hd := cast_nonneg (K := K) a.den
  rcases Nat.lt_or_ge a.radius a.middle with apart | near
  · have large := cast_lt (K := K) apart
    have den : (a.inverse.den : K) = a.middle * a.middle - a.radius * a.radius := by
      have := cast_sub (K := K) (a.middle.mul a.middle) (a.radius.mul a.radius)
      have := cast_le (K := K) (show a.radius.mul a.radius ≤ a.middle.mul a.middle from
        Nat.mul_le_mul (Nat.le_of_lt apart) (Nat.le_of_lt apart))
      simp only [Interval.inverse, cast_mul] at *; grind
    unfold Has; rw [den]
    simp only [Interval.inverse, cast_mul]
    rcases hm with ⟨hm, -⟩ | ⟨hm, -⟩
    · have := inverse_bound (y := y) a.middle h (by grind) (by grind) hd (by unfold Has AtMost at h; grind)
      rw [hm] at *; unfold AtMost at *; clear h hy den; grind
    · have h := h.negate
      simp only [Has, Interval.negate] at h
      have := inverse_bound (y := -y) a.middle h (by grind) (by grind) hd (by unfold AtMost at h; grind)
      rw [hm] at *; unfold AtMost at *; clear h hy den; grind
  · have den : a.inverse.den = 0 := Nat.sub_eq_zero_of_le (Nat.mul_le_mul near near)
    have := cast_le (K := K) near
    have := AtMost.mul (e := (a.pos - a.neg : K)) (r := a.radius) (by unfold AtMost; grind) (.nat a.den)
    unfold Has; rw [den]
    simp only [AtMost, Interval.inverse, cast_mul, cast_zero] at *; grind

theorem Has.cancelled (h : Has a x) : Has ⟨a.pos.sub a.neg, a.neg.sub a.pos, a.radius, a.den⟩ x := by
  have := cast_sub (K := K) a.pos a.neg
  have := cast_sub (K := K) a.neg a.pos
  simp only [Has, AtMost] at *; grind
/-- Outward rounding, to any new denominator. -/
theorem Has.rescaled (h : Has a x) (old : 0 < a.den) (d : Nat) :
    Has ⟨(a.pos.mul d).div a.den, (a.neg.mul d).div a.den, ((a.radius.mul d).div a.den).add 2, d⟩ x := by
  obtain ⟨p, hp⟩ := cast_div (K := K) (a.pos.mul d) old
  obtain ⟨n, hn⟩ := cast_div (K := K) (a.neg.mul d) old
  obtain ⟨r, hr⟩ := cast_div (K := K) (a.radius.mul d) old
  have scaled := AtMost.mul h (.nat d)
  refine AtMost.cancel (s := a.den) ?_ (cast_zero (K := K) ▸ cast_lt old)
  simp only [AtMost, cast_add, cast_mul, cast_two] at hp hn hr scaled ⊢
  clear h old; grind
theorem Has.rounded (h : Has a x) : Has a.rounded x := by
  rcases Nat.eq_zero_or_pos a.den with none | some
  · have : a.rounded = ⟨0, 0, 2, 0⟩ := by
      have (m n : Nat) : m.div n = m / n := rfl
      simp [Interval.rounded, none, this, Nat.div_eq_of_lt]
    simp only [this, Has, AtMost, cast_zero, cast_two]; grind
  · exact h.cancelled.rescaled some _
theorem Has.times (h : Has a x) (k : Has b y) : Has (a.times b) (x * y) := (h.product k).rounded

/-- A fraction is an interval of radius 0. -/
theorem Has.lowest (h : Has a x) (exact : a.radius = 0) (some : 0 < a.den) : Has a.lowest x := by
  have h := h.cancelled
  have divides (n : Nat) (k : a.middle.gcd a.den ∣ n) :
      (n : K) = (n.div (a.middle.gcd a.den) : Nat) * (a.middle.gcd a.den : Nat) := by
    rw [← cast_mul]; exact congrArg _ (Nat.div_mul_cancel k).symm
  have part (n : Nat) (k : n = a.middle ∨ n = 0) : a.middle.gcd a.den ∣ n := by
    rcases k with k | k <;> simp [k, Nat.gcd_dvd_left]
  have hp := divides (a.pos.sub a.neg) (part _ (by simp [middle]; omega))
  have hn := divides (a.neg.sub a.pos) (part _ (by simp [middle]; omega))
  have hd := divides a.den (Nat.gcd_dvd_right _ _)
  refine AtMost.cancel (s := (a.middle.gcd a.den : Nat)) ?_
    (cast_zero (K := K) ▸ cast_lt (Nat.gcd_pos_of_pos_right _ some))
  simp only [Has, AtMost, Interval.lowest, exact, cast_zero] at h ⊢
  rw [hp, hn, hd] at h
  clear divides part hp hn hd; grind

theorem Has.power (h : Has a x) (n : Nat) : Has (a.power n) (x ^ n) := by
  unfold Interval.power repeated
  generalize n.add 1 = fuel
  induction fuel generalizing n with
  | zero => exact has_everything _
  | succ fuel ih =>
    have square := (ih (n / 2)).times (ih (n / 2))
    rw [← Semiring.pow_add] at square
    dsimp only
    cases zero : n.beq 0
    · cases even : (n.mod 2).beq 0
      · have : n % 2 ≠ 0 := Nat.ne_of_beq_eq_false even
        have odd := square.times h
        rwa [← Semiring.pow_succ, show n / 2 + n / 2 + 1 = n by omega] at odd
      · have : n % 2 = 0 := Nat.eq_of_beq_eq_true even
        rwa [show n / 2 + n / 2 = n by omega] at square
    · rw [Nat.eq_of_beq_eq_true zero, Semiring.pow_zero]; exact has_one

/-- The first m terms of 1 + q k + q k · q (k + 1) + … -/
def partialSum (q : Nat → K) : Nat → Nat → K
  | 0, _ => 0
  | m + 1, k => 1 + q k * partialSum q m (k + 1)

theorem remainder_bound {q : Nat → K} (m k : Nat) (small : ∀ j ≥ k, AtMost (q j * 2) 1) :
    AtMost (partialSum q m k) 2 := by
  induction m generalizing k with
  | zero => simp only [partialSum, AtMost]; grind
  | succ m ih =>
    have := (small k (Nat.le_refl k)).mul (ih (k + 1) fun j h => small j (by omega))
    clear ih small
    simp only [partialSum, AtMost] at *; grind
/-- It holds every partial sum from the nth on, and so it holds their limit. -/
theorem has_series {c : Nat → Interval} {q : Nat → K} (each : ∀ k, Has (c k) (q k)) (n more : Nat)
    (small : ∀ j ≥ n, AtMost (q j * 2) 1) : Has (series c n) (partialSum q (more + n) 0) := by
  unfold series repeated
  replace small : ∀ j ≥ n + 0, AtMost (q j * 2) 1 := small
  suffices ∀ k, (∀ j ≥ n + k, AtMost (q j * 2) 1) → Has (Nat.rec (motive := fun _ => Nat → Interval)
      (fun _ => ⟨0, 0, 2, 1⟩) (fun _ rest k => (one.add ((c k).mul (rest (k.add 1)))).rounded) n k)
      (partialSum q (more + n) k) from this 0 small
  clear small
  induction n with
  | zero =>
    intro k small
    have := remainder_bound more k fun j h => small j (by omega)
    show AtMost (partialSum q more k * (1 : Nat) - ((0 : Nat) - (0 : Nat))) (2 : Nat)
    clear small each
    simp only [AtMost, cast_zero, cast_one, cast_two] at *; grind
  | succ n ih =>
    exact fun k small => (has_one.add ((each k).product (ih (k + 1) fun j h => small j (by omega)))).rounded
theorem Has.ifSmall (h : Has a x) (k : AtMost (x * 2) 1 → Has b y) : Has (a.ifSmall b) y := by
  unfold Interval.ifSmall
  cases small : Nat.ble (Nat.succ (Nat.mul 2 a.size)) a.den
  · exact has_everything y
  · have small := cast_lt (K := K) (Nat.le_of_ble_eq_true small)
    have size := h.size
    have := cast_nonneg (K := K) a.size
    rw [cast_mul, cast_two] at small
    exact k (AtMost.cancel (s := a.den) (by clear k h; unfold AtMost at *; grind) (by clear k h; grind))

/-- A series whose ratios are x times fractions of at most 1. -/
theorem Has.powerSeries (h : Has a x) (top bottom : Nat → Nat) (proper : ∀ k, top k ≤ bottom k)
    (some : ∀ k, 0 < bottom k) (n more : Nat) :
    Has (a.ifSmall (series (fun k => a.mul (ratio (top k) (bottom k))) n))
      (partialSum (fun k => x * (top k / bottom k)) (more + n) 0) := by
  have positive (k : Nat) : (0 : K) < bottom k := cast_zero (K := K) ▸ cast_lt (some k)
  have whole (k : Nat) : (top k / bottom k : K) * bottom k = top k := by
    have := positive k
    clear positive proper some h; grind
  refine h.ifSmall fun small => has_series (fun k => h.product (has_ratio _ _ (whole k))) n more ?_
  intro j _
  have := cast_le (K := K) (proper j)
  have := cast_nonneg (K := K) (top j)
  have fraction : AtMost (top j / bottom j : K) 1 :=
    AtMost.cancel (by rw [whole j]; clear whole positive proper some; unfold AtMost; grind) (positive j)
  have := small.mul fraction
  rw [Semiring.mul_one] at this
  rwa [Semiring.mul_assoc, CommSemiring.mul_comm _ (2 : K), ← Semiring.mul_assoc]

/-- Every later partial sum of Σ sᵏ/(2k + 1), on which `log` and `pi` rest. -/
theorem Has.oddSeries (h : Has a x) (n more : Nat) : Has (a.oddSeries n)
    (partialSum (fun k => x * ((2 * k + 1 : Nat) / (2 * k + 3 : Nat))) (more + n) 0) :=
  h.powerSeries (2 * · + 1) (2 * · + 3) (by omega) (by omega) n more
/-- Every later partial sum of Σ yᵏ/k!, raised to 2ʰ, where y = x / 2ʰ. -/
theorem Has.exp (h : Has a x) (halvings n more : Nat) (hy : y * (2 ^ halvings : Nat) = (1 : Nat)) :
    Has (a.expBy halvings n)
      (partialSum (fun k => x * y * ((1 : Nat) / (k + 1 : Nat))) (more + n) 0 ^ 2 ^ halvings) := by
  have squarings {b : Interval} {z : K} (k : Has b z) (m : Nat) :
      Has (repeated m b fun c => c.times c) (z ^ 2 ^ m) := by
    induction m with
    | zero => rw [Nat.pow_zero, Semiring.pow_one]; exact k
    | succ m ih => rw [Nat.pow_succ, Nat.mul_two, Semiring.pow_add]; exact ih.times ih
  exact squarings ((h.times (has_ratio 1 _ hy)).powerSeries (fun _ => 1) (· + 1)
    (by omega) (by omega) n more) halvings

end Soundness
