/-! ## Values

A value is a structure with a `kind`, because the kernel reads a field far faster than it matches.
-/

structure Value where
  ofLogs : Bool := false -- a real that is a constant plus multiples of logarithms of fractions
  terms : Terms := [] -- how a real was computed
  code : Nat := 0 -- a word's characters, as the digits of one number
  pairs : List (Value × Value) := [] -- of a record or a distribution
  items : List Value := [] -- of a list or a phrase
  kind : Nat
  interval : Interval := .everything -- it holds the number; an infinity has 1 or −1

abbrev Table := List (Value × Value)

noncomputable section
open OnBool OnNat

def no : Value := { kind := 0, interval := .ratio 0 1 }
def zero : Value := { kind := 1, interval := .ratio 0 1 }
def yes : Value := { kind := 2, interval := .one }
/-- In its lowest terms. -/
def exact (q : Interval) : Value := bif q.pos == q.neg then zero else { kind := 3, interval := q }
def real (interval : Interval) (terms : Terms) (ofLogs : Bool) : Value :=
  { kind := 4, interval, terms, ofLogs }
def infinity (sign : Interval) : Value := { kind := 5, interval := sign }
def oneWord (code : Nat) : Value := { kind := 6, code }
/-- No word, or several. -/
def phrase (items : List Value) : Value := { kind := 7, items }
def sequence (items : List Value) : Value := { kind := 8, items }
def fields (pairs : Table) : Value := { kind := 9, pairs }
def distribution (pairs : Table) : Value := { kind := 10, pairs }
/-- `_` in the place of an outcome; or an argument that is not given. -/
def blank : Value := { kind := 11 }
def undefined : Value := { kind := 12 }
/-- There may be a value, but not one that this file can compute. -/
def undecided : Value := { kind := 13 }

def isZero (v : Value) := v.kind ≤ 1
def isTrue (v : Value) := v.kind == 2
def isTruth (v : Value) := v.kind == 0 || v.kind == 2
def isExact (v : Value) := v.kind ≤ 3
def isFinite (v : Value) := v.kind ≤ 4
def isNumber (v : Value) := v.kind ≤ 5
def isInfinite (v : Value) := v.kind == 5
def isWord (v : Value) := v.kind == 6
def isPhrase (v : Value) := v.kind == 7
def isList (v : Value) := v.kind == 8
def isRecord (v : Value) := v.kind == 9
def isDistribution (v : Value) := v.kind == 10
def isBlank (v : Value) := v.kind == 11
def isFailure (v : Value) := 12 ≤ v.kind
def isUndefined (v : Value) := v.kind == 12
def isUndecided (v : Value) := v.kind == 13

def refuse (v : Value) : Value := bif isFailure v then v else undefined
def need (v result : Value) : Value := bif isFailure v then v else result
def needs (vs : List Value) (result : Value) := fold vs result need
def truth (b : Bool) : Value := bif b then yes else no
def ofNat (n : Nat) := exact (.ratio n 1)
instance {n : Nat} : OfNat Value n := ⟨ofNat n⟩
instance : OfScientific Value := ⟨fun m isBelow e =>
  bif isBelow then exact (Interval.ratio m (10 ^ e)).lowest else ofNat (m * 10 ^ e)⟩

/-! ## Arithmetic. Fractions stay exact, and so does a zero. Any other number is a `real`. -/

/-- A fraction of over 32,768 binary digits is rounded. -/
def fraction (q : Interval) : Value := let q := q.lowest
  bif (q.pos + q.neg + q.den).shiftRight 32768 == 0 then exact q
  else real q.rounded (Form.constant q) false
def termsOf (v : Value) : Terms :=
  bif isZero v then [] else bif isExact v then Form.constant v.interval else v.terms
def isOfLogs (v : Value) := isExact v || v.ofLogs
def applied (head : Nat) (f : Interval → Interval) (a : Value) (ofLogs := false) :=
  real (f a.interval) [Form.applied head (termsOf a)] ofLogs
/-- The same real, which has the terms of another value if its argument's terms cancel. -/
def Value.unless (v : Value) (cancels : Bool) (other : Value) :=
  real v.interval (bif cancels then termsOf other else v.terms) false
def numeric (v : Value) : Value :=
  bif isTruth v then exact v.interval else bif isNumber v then v else refuse v

/-- The only place where a real's sign decides anything. It is 0 only if its terms cancel. -/
def bySign (v ifNegative ifZero ifPositive : Value) : Value :=
  bif isZero v then ifZero else bif isNumber v then
    bif v.interval.isPositive then ifPositive else bif v.interval.isNegative then ifNegative else
    bif Form.cancel (termsOf v) then ifZero else undecided
  else refuse v
def withSignOf (v size : Value) := bySign v (infinity size.interval.negate) 0 size

def plus (a b : Value) : Value :=
  bif isZero a then numeric b else bif isZero b then numeric a else
  bif isExact a && isExact b then fraction (a.interval.add b.interval) else
  bif isFinite a && isFinite b then
    real (a.interval.add b.interval).rounded (Form.add (termsOf a) (termsOf b)) (isOfLogs a && isOfLogs b)
  else need (numeric a) <| need (numeric b) <| bif isFinite a then b else bif isFinite b then a else
    bif a.interval.pos == b.interval.pos then a else undefined
/-- A product stops at an exact 0. -/
def times (a b : Value) : Value :=
  bif isZero a then zero else bif isFinite a && isFinite b then
    bif isZero b then zero else bif isTrue b then numeric a else
    bif isExact a && isExact b then fraction (a.interval.mul b.interval) else
    real (a.interval.times b.interval) (Form.multiply (termsOf a) (termsOf b))
      (isExact a && b.ofLogs || isExact b && a.ofLogs)
  else bySign a (withSignOf b (infinity Interval.one.negate)) 0 (withSignOf b (infinity .one))
def inverse (a : Value) : Value :=
  let result := bif isExact a then exact a.interval.inverse.lowest else
    bif isFinite a then real a.interval.inverse.rounded (Form.inverse a.terms) false else zero
  bySign a result undefined result
def divide (a b : Value) : Value := need (numeric a) <| need (inverse b) <|
  bif isFinite a || isFinite b then times a (inverse b) else undefined
def negative (a : Value) : Value :=
  bif isExact a then exact a.interval.negate else times (exact Interval.one.negate) a
def minus (a b : Value) := plus a (negative b)
def sum (items : List Value) := fold items 0 plus
def product (items : List Value) := foldLeft items 1 times

def compared (a b ifLess ifEqual ifMore : Value) : Value :=
  bif isExact a && isExact b then
    let gap := a.interval.add b.interval.negate
    bif gap.pos == gap.neg then ifEqual else bif gap.pos ≤ gap.neg then ifLess else ifMore
  else bif isFinite a || isFinite b then bySign (minus a b) ifLess ifEqual ifMore
  else need a (refuse b)
def less (a b : Value) := compared a b yes no no
def atMost (a b : Value) := compared a b yes yes no

def abs (a : Value) : Value :=
  bif a.interval.isNegative then negative a else
  bif a.interval.isPositive || isExact a || !isNumber a then numeric a else
    (applied Head.abs .eitherSign a).unless (isEmpty a.terms) 0
/-- Where the intervals overlap, it is (a + b + |a − b|) / 2. -/
def larger (a b : Value) : Value :=
  let gap := minus a b
  bif isFinite a || isFinite b then need gap <|
    bif gap.interval.isNegative then numeric b else
    bif gap.interval.isPositive || isZero gap then numeric a else
      times (sum [a, b, abs gap]) 0.5
  else need (numeric a) <| need (numeric b) <| bif a.interval.isPositive then a else b
def smaller (a b : Value) := negative (larger (negative a) (negative b))

def floor (a : Value) : Value :=
  let q := a.interval
  let whole (pos neg : Nat) := exact ⟨(pos - neg) / q.den, (neg - pos + q.den - 1) / q.den, 0, 1⟩
  let near := whole (q.pos + q.den / 2) q.neg
  bif isExact a then whole q.pos q.neg else bif isFinite a then
    compared (abs (minus a near)) 1 (compared a near (minus near 1) near near) undecided undecided
  else refuse a
/-- `k` gets an exact whole number. -/
def withInteger (v : Value) (k : Value → Value) : Value :=
  bif isExact v then (bif v.interval.den == 1 then k v else undefined)
  else need (floor v) (compared v (floor v) undefined (k (floor v)) undefined)
def withNat (v : Value) (k : Nat → Value) :=
  withInteger v fun n => bif n.interval.isNegative then undefined else k n.interval.pos

def raised (a : Value) (n : Nat) : Value :=
  let q := a.interval
  let size := Interval.ratio (q.middle ^ n) (q.den ^ n)
  bif n == 0 then 1 else bif n == 1 || isZero a then numeric a else
  bif !isFinite a then (bif n % 2 == 1 then a else abs a) else
  bif isExact a && n ≤ 32768 && ((q.middle * q.den).shiftRight (65536 / n + 1) == 0) then
    exact (bif q.isNegative && n % 2 == 1 then size.negate else size)
  else bif isExact a && q.middle == q.den then (bif n % 2 == 1 then numeric a else 1)
  else real (q.power n) (Form.power (termsOf a) n) false
def wholePower (a n : Value) : Value :=
  need (numeric a) <| bif n.interval.isNegative then inverse (raised a n.interval.neg)
  else raised a n.interval.pos

/-- Newton's method finds the root, and it is kept only if it is exact. -/
def withRoot (degree n : Nat) (k : Nat → Value) : Value :=
  let root := repeated deepest id (fun again r =>
    let next := ((degree - 1) * r + n / r ^ (degree - 1)) / degree
    bif next < r then again next else r) (2 ^ (bitLength n / degree + 1))
  bif degree == 1 || n == 1 then k n else
  bif degree < bitLength n && root ^ degree == n then k root else undecided
/-- The exponential of `weight · log base`, if that is a fraction. -/
def exactPower (term : Form × Interval) : Value :=
  withHead term.1.parts undecided fun logarithm _ => withHead logarithm.1.parts undecided fun base _ =>
    withRoot term.2.den base.2.pos fun top => withRoot term.2.den base.2.den fun bottom =>
      wholePower (exact (.ratio top bottom)) (exact ⟨term.2.pos, term.2.neg, 0, 1⟩)

def exp (a : Value) : Value :=
  let exactly := product (mapped a.terms exactPower)
  bif isZero a then 1 else bif isFinite a then
    bif a.ofLogs && !anyOf a.terms Form.isConstant && isExact exactly then exactly
    else (applied Head.exp .exp a).unless (isEmpty (termsOf a)) 1
  else bySign a 0 undefined a
/-- The logarithm of a power of 2 is a multiple of log 2, so that whole numbers of bits can tie. -/
def logOfFraction (q : Interval) : Value :=
  let up := bitLength q.pos
  let down := bitLength q.den
  bif q.pos * 2 ^ down == q.den * 2 ^ up
  then times (exact ⟨up - down, down - up, 0, 1⟩) (applied Head.log .log 2 true)
  else applied Head.log .log (exact q) true
def log (a : Value) : Value :=
  let whole := Form.asOne a.terms
  bySign a undefined (infinity Interval.one.negate) <|
    bif isExact a then logOfFraction a.interval else bif isInfinite a then a else
      (applied Head.log .log a).unless (Form.isConstant whole) (logOfFraction whole.2)
def power (a b : Value) : Value := need (numeric a) <| need (numeric b) <|
  bif isExact b && b.interval.den == 1 then wholePower a b else
    bySign a (withInteger b (wholePower a)) (bySign b undefined 1 0) (exp (times b (log a)))

def pi := applied Head.pi (fun _ => .pi) 0
def normalCdf (a : Value) : Value := bif isZero a then 0.5 else
  bif isFinite a then applied Head.normalCdf .normalCdf a else bySign a 0 undefined 1
/-- Of a positive number. At a multiple of 1/2, Γ(z) = (z − 1) Γ(z − 1) leads down to 1 or √π. -/
def gamma (z : Value) : Value :=
  let q := z.interval
  bif isExact z && q.den ≤ 2 && q.pos ≤ 1000 * q.den then
    times (product (mapped (below ((q.pos - 1) / q.den)) fun k => minus z (ofNat (k + 1))))
      (bif q.den == 1 then 1 else power pi 0.5)
  else applied Head.gamma .gamma z

end
