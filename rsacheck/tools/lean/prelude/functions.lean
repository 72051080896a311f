/-! ## Functions of numbers and of distributions. From here on, the usual signs are the language's. -/

noncomputable def remainder (a b : Value) := need a <|
  cond (isFinite b) (minus a (times b (floor (divide a b)))) (refuse b)

namespace OnValues
scoped macro_rules
  | `($a + $b) => `(add $a $b)
  | `($a - $b) => `(minus $a $b)
  | `($a * $b) => `(times $a $b)
  | `($a / $b) => `(divide $a $b)
  | `($a % $b) => `(remainder $a $b)
  | `($a ^ $b) => `(power $a $b)
  | `(-$a) => `(negative $a)
  | `($a == $b) => `(equal $a $b)
  | `($a != $b) => `(negation (equal $a $b))
  | `($a < $b) => `(less $a $b)
  | `($a > $b) => `(less $b $a)
  | `($a ≤ $b) => `(atMost $a $b)
  | `($a ≥ $b) => `(atMost $b $a)
  | `($a ∈ $b) => `(within $a $b)
  | `($a ∉ $b) => `(negation (within $a $b))
  | `($a && $b) => `(both $a $b)
  | `($a || $b) => `(either $a $b)
  | `(if $c then $a else $b) => `(branch $c $a $b)
end OnValues

noncomputable section
open OnText OnValues

def sqrt (a : Value) := a ^ 0.5
def log2 (a : Value) := log a / log 2
def surprisal (p : Value) := -log2 p
def round (a places : Value) := withInteger places fun places =>
  let size := floor (abs a * 10 ^ places + 0.5) / 10 ^ places
  if size == 0 || a > 0 then size else -size
def choose (n k : Value) := withNat n fun _ => withInteger k fun k =>
  if k < 0 || k > n then 0 else product (each (range 1 (smaller k (n - k)) 1) fun i => [(n + 1 - i) / i])
/-- `x ~= decimal` -/
def agrees (x decimal halfUnit : Value) := x ≥ decimal - halfUnit && x ≤ decimal + halfUnit
def positive (v : Value) := if weight v > 0 then v else undefined
def normalPdf (x mean sd : Value) :=
  exp (-0.5 * ((x - mean) / positive sd) ^ 2) / (sd * sqrt (2 * pi))
def logistic (x : Value) := 1 / (1 + exp (-x))
def betaPdf (x a b : Value) := need (positive a) <| need (positive b) <|
  if x < 0 || x > 1 then 0 else if x == 0 && a < 1 || x == 1 && b < 1 then infinity .one else
    gamma (a + b) * (x ^ (a - 1) / gamma a) * ((1 - x) ^ (b - 1) / gamma b)

def withPairs (d : Value) (k : Table → Value) := cond (isDistribution d) (k d.pairs) (refuse d)
def weighted (d : Value) := withPairs d fun pairs => sequence (mapped pairs fun p => sequence [p.1, p.2])
def expectation (v : Value) (f : Value → Value) := cond (isDistribution v)
  (sum (mapped v.pairs fun pair => pair.2 * f pair.1))
  (withList v fun items => sum (mapped items f) / count items)
def mean (v : Value) := expectation v numeric
def variance (v : Value) := expectation v fun x => (x - mean v) ^ 2
def entropy (d : Value) := withPairs d fun pairs => -sum (mapped pairs fun p => p.2 * log p.2) / log 2
def kl (d e : Value) := withPairs d fun ps => withPairs e fun qs =>
  let term (p q : Value) := if p == 0 then 0 else if q == 0 then infinity .one else p * log (p / q)
  if any (mapped ps fun p => cases p.1 (mapped qs fun q => (q.1, yes)) no)
  then sum (mapped ps fun p => term p.2 (cases p.1 qs 0)) / log 2 else undefined
/-- The midpoints suggest a winner, and every other outcome is compared with that. -/
def argmax (d : Value) := withPairs d fun pairs =>
  let numbered := zipped pairs Prod.mk (below (howMany pairs))
  withHead numbered undefined fun first others =>
    let top := foldLeft others first fun best next =>
      let gap := next.1.2.interval.add best.1.2.interval.negate
      cond (gap.pos.ble gap.neg) best next
    list <| gather numbered fun (pair, place) =>
      provided (cond (place.beq top.2) yes (compared pair.2 top.1.2 no yes undecided)) [pair.1]

def ofOneLength (lists : List Value) (result : Value) :=
  need (agreed (mapped lists (withList · count))) result
def centred (xs : Value) := mapped xs.items (· - mean xs)
def dot (xs ys : List Value) := sum (zipped xs times ys)
def correlation (xs ys : Value) := ofOneLength [xs, ys] <|
  dot (centred xs) (centred ys) / count xs.items / sqrt (variance xs * variance ys)
def ranks (xs : Value) := withList xs fun items =>
  let numbered := zipped items Prod.mk (below (howMany items))
  let before (y x : Value) := cond ((isFinite x).or (isFinite y)) (compared y x 1 0.5 0)
    (need (numeric x) (need (numeric y) (compared (exact y.interval) (exact x.interval) 1 0.5 0)))
  list <| mapped numbered fun x => 1 + sum (mapped numbered fun y =>
    cond (x.2.beq y.2) 0 (before y.1 x.1))
def spearman (xs ys : Value) := correlation (ranks xs) (ranks ys)
/-- Each predictor in turn is projected out of the later ones and of the responses. A column
carries the multiples of the predictors that have been taken from it. -/
def regression (ys predictors : Value) := withList predictors fun xs => ofOneLength (ys :: xs) <|
  let places := below (howMany xs)
  let columns := zipped xs (fun x i => (centred x, mapped places fun j => truth (j.beq i))) places
  let without (pivot column : List Value × List Value) :=
    let share := dot column.1 pivot.1 / dot pivot.1 pivot.1
    (zipped column.1 (· - share * ·) pivot.1, zipped column.2 (· - share * ·) pivot.2)
  let pivots := foldLeft columns [] fun done c => joined done [foldLeft done c fun c p => without p c]
  let left := foldLeft pivots (centred ys, mapped xs fun _ => 0) fun c p => without p c
  let slopes := mapped left.2 negative
  let residual := dot left.1 left.1
  let n := count ys.items
  record [
    ("coefficients", list ((mean ys - dot slopes (mapped xs mean)) :: slopes)),
    ("r2", 1 - residual / dot (centred ys) (centred ys)),
    ("log_likelihood", -n / 2 * (log (2 / n * residual * pi) + 1))]

theorem no_default_values : Undefined (0 / 0 == 0) ∧ Undefined (share aClaim 0 0) ∧
    Undecided (exp 1 * exp 1 == exp 2) ∧ Undecided (exp 1 * exp 1 != exp 2) := by
  decide +kernel

end
