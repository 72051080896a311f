/-! ## Rational intervals -/

/-- The numbers x for which x · den is within `radius` of pos − neg. With den = 0, it may be all. -/
structure Interval where
  pos : Nat
  neg : Nat
  radius : Nat
  den : Nat

noncomputable section
open OnBool OnNat

/-- Each result is rounded outwards to about this many binary digits. -/
def precision : Nat := 256

/-- It only steers the series below, which hold whatever it returns. -/
def bitLength (n : Nat) : Nat :=
  repeated 18 (fun _ bits => bits + 1) (fun rest step bits =>
    rest (step / 2) (bif n.shiftRight (bits + step) == 0 then bits else bits + step)) (2 ^ 17) 0

namespace Interval

def ratio (top bottom : Nat) : Interval := ⟨top, 0, 0, bottom⟩
def one := ratio 1 1
def everything : Interval := ⟨0, 0, 0, 0⟩
def middle (a : Interval) := (a.pos - a.neg) + (a.neg - a.pos)
/-- Every member is at most size / den from 0. -/
def size (a : Interval) := a.middle + a.radius
def isPositive (a : Interval) : Bool := a.neg + a.radius < a.pos
def isNegative (a : Interval) : Bool := a.pos + a.radius < a.neg

def negate (a : Interval) : Interval := ⟨a.neg, a.pos, a.radius, a.den⟩
def add (a b : Interval) : Interval :=
  ⟨a.pos * b.den + b.pos * a.den, a.neg * b.den + b.neg * a.den,
    a.radius * b.den + b.radius * a.den, a.den * b.den⟩
def mul (a b : Interval) : Interval :=
  ⟨a.pos * b.pos + a.neg * b.neg, a.pos * b.neg + a.neg * b.pos,
    (a.pos + a.neg) * b.radius + a.radius * (b.pos + b.neg + b.radius), a.den * b.den⟩
def inverse (a : Interval) : Interval :=
  ⟨a.pos * a.den, a.neg * a.den, a.radius * a.den, a.middle * a.middle - a.radius * a.radius⟩
/-- For the absolute value of a number whose sign is unknown. -/
def eitherSign (a : Interval) : Interval := ⟨0, 0, a.size, a.den⟩

/-- One number, whose radius is 0, in its lowest terms. -/
def lowest (a : Interval) : Interval :=
  let common := a.middle.gcd a.den
  ⟨(a.pos - a.neg) / common, (a.neg - a.pos) / common, 0, a.den / common⟩
def rounded (a : Interval) : Interval :=
  let den := (a.den + a.size) / (a.size + 1) * 2 ^ precision
  ⟨(a.pos - a.neg) * den / a.den, (a.neg - a.pos) * den / a.den, a.radius * den / a.den + 2, den⟩
def times (a b : Interval) := (a.mul b).rounded

def power (a : Interval) (n : Nat) : Interval :=
  repeated (n + 1) (fun _ => everything) (fun half n => bif n == 0 then one else
    let square := (half (n / 2)).times (half (n / 2))
    bif n % 2 == 0 then square else square.times a) n

/-! Each function is a series 1 + r₀ + r₀r₁ + r₀r₁r₂ + …, cut after n terms. If no later ratio is
above 1/2 in size, the remainder is at most twice the first term that is left out. -/

def series (r : Nat → Interval) (n : Nat) : Interval :=
  repeated n (fun _ => ⟨0, 0, 2, 1⟩) (fun rest k => (one.add ((r k).mul (rest (k + 1)))).rounded) 0
/-- The result, if the bound is below 1/2 in size. -/
def ifSmall (bound result : Interval) : Interval :=
  bif 2 * bound.size < bound.den then result else everything

/-- exp x = (Σ yᵏ/k!) ^ 2ʰ, where y = x / 2ʰ. -/
def expBy (halvings terms : Nat) (x : Interval) : Interval :=
  let y := x.times (ratio 1 (2 ^ halvings))
  repeated halvings (ifSmall y (series (fun k => y.mul (ratio 1 (k + 1))) terms)) fun a => a.times a
def exp (x : Interval) := expBy (bitLength (x.size / x.den) + 10) (precision / 12 + 1) x

/-- Σ sᵏ/(2k + 1). Times t, it is artanh t for s = t², and arctan t for s = −t². -/
def oddSeries (s : Interval) (terms : Nat) : Interval :=
  ifSmall s (series (fun k => s.mul (ratio (2 * k + 1) (2 * k + 3))) terms)
def odd (t s : Interval) :=
  t.times (oddSeries s (4 * precision / bitLength (s.den ^ 4 / s.size ^ 4 + 8) + 3))
/-- log m = 2 artanh ((m − 1)/(m + 1)) -/
def logNearOne (m : Interval) :=
  let t := (m.add one.negate).rounded.times (m.add one).inverse
  (ratio 2 1).mul (odd t (t.times t))
/-- log x = log (x · 2ᵘ / 2ᵈ) + (d − u) log 2 -/
def log (x : Interval) : Interval :=
  let down := bitLength x.size
  let up := bitLength x.den
  let twos := mul ⟨down - up, up - down, 0, 1⟩ (logNearOne (ratio 2 1))
  ((logNearOne (x.mul (ratio (2 ^ up) (2 ^ down)))).add twos).rounded

/-- π = 16 arctan (1/5) − 4 arctan (1/239) -/
def pi : Interval :=
  ((odd (ratio 16 5) (ratio 1 25).negate).add (odd (ratio 4 239) (ratio 1 57121).negate).negate).rounded

/-- Φ(x) = 1/2 + x · exp (−(x² + log 2π)/2) · Σ x²ᵏ/(3 · 5 ⋯ (2k + 1)). Its ratios only fall. -/
def normalCdf (x : Interval) : Interval :=
  let square := x.times x
  let r (k : Nat) := square.mul (ratio 1 (2 * k + 3))
  let terms := 3 * (square.size / square.den) + 83
  let density := exp ((square.add (log ((ratio 2 1).mul pi))).times (ratio 1 2).negate)
  ((ratio 1 2).add ((x.times density).times (ifSmall (r terms) (series r terms)))).rounded

/-- For z > 0, Γ(z) = Nᶻ e⁻ᴺ (Σ Nᵏ/(z (z + 1) ⋯ (z + k)) + ε). The part of the integral beyond N
is ε, which is at most 2/N because N ≥ 2z. The ratios only fall. -/
def gamma (z : Interval) : Interval :=
  let cut := 4 * (z.size / z.den) + 196
  let N := ratio cut 1
  let r (k : Nat) := N.mul (z.add (ratio (k + 1) 1)).inverse
  let total := (z.inverse.times (ifSmall (r (3 * cut)) (series r (3 * cut)))).add ⟨0, 0, 2, cut⟩
  bif z.isPositive then (exp ((z.mul (log N)).add N.negate).rounded).times total else everything

end Interval
end
