/-! ## Ties

Intervals never show that two irrational numbers are equal. So each such number also has the sum of
products that it was computed as, which the kernel works out only if an interval leaves a sign open.
Like terms and like factors are collected, and one divisor may be cleared.
-/

/-- A sum holds products with their coefficients, and a product its factors with their exponents.
A function holds the terms of its argument. Coefficients and exponents are exact. -/
structure Form where
  head : Nat
  parts : List (Form × Interval)
  hash : Nat -- only a quick way to tell forms apart

abbrev Terms := List (Form × Interval)

noncomputable section
open OnBool OnNat

namespace Head
def sum := 0
def product := 1
def exp := 2
def log := 3
def abs := 4
def pi := 5
def normalCdf := 6
def gamma := 7
end Head

namespace Form

def of (head : Nat) (parts : Terms) : Form :=
  let hash := fold parts head fun p rest => rest + (p.1.hash + p.2.pos + 3 * p.2.neg + 7 * p.2.den) ^ 3
  ⟨head, parts, hash % 2305843009213693951⟩
def sameFraction (a b : Interval) := a.pos == b.pos && a.neg == b.neg && a.den == b.den

/-- Each part of one form strikes out its partner in the other. -/
def same : Form → Form → Bool := repeated deepest (fun _ _ => false) fun same a b =>
  a.hash == b.hash && a.head == b.head && howMany a.parts == howMany b.parts &&
    isEmpty (fold a.parts b.parts fun p => List.rec [] fun q rest struck =>
      bif sameFraction p.2 q.2 && same p.1 q.1 then rest else q :: struck)

def add (xs ys : Terms) : Terms := fold xs ys fun x others =>
  List.rec [x] (fun y rest added => bif same x.1 y.1 then
    (let total := (x.2.add y.2).lowest; bif total.middle == 0 then rest else (y.1, total) :: rest)
    else y :: added) others
def scale (c : Interval) (xs : Terms) : Terms := mapped xs fun x => (x.1, (c.mul x.2).lowest)
def constant (c : Interval) : Terms := [(of Head.product [], c)]
def isConstant (term : Form × Interval) := isEmpty term.1.parts
/-- A function, applied to a sum. -/
def applied (head : Nat) (xs : Terms) := (of Head.product [(of head xs, .one)], Interval.one)
/-- A sum as one term. Its scale is taken out, so that proportional sums are one factor. -/
def asOne (xs : Terms) :=
  let size := fold xs (.ratio 0 1) fun x rest => ((Interval.ratio x.2.middle x.2.den).add rest).lowest
  let whole := ((applied Head.sum (scale size.inverse xs)).1, size)
  withHead xs whole fun x rest => bif isEmpty rest then x else whole

def multiply (xs ys : Terms) : Terms :=
  let x := asOne xs
  let y := asOne ys
  bif isEmpty xs || isEmpty ys then [] else
  bif isConstant x then scale x.2 ys else bif isConstant y then scale y.2 xs else
    [(of Head.product (add x.1.parts y.1.parts), (x.2.mul y.2).lowest)]
/-- Of a number that is not 0. -/
def inverse (xs : Terms) : Terms :=
  let x := asOne xs
  [(of Head.product (scale Interval.one.negate x.1.parts), x.2.inverse.lowest)]
/-- For n > 0. -/
def power (xs : Terms) (n : Nat) : Terms :=
  let x := asOne xs
  let size := Interval.ratio (x.2.middle ^ n) (x.2.den ^ n)
  bif isEmpty xs then [] else
    [(of Head.product (scale (.ratio n 1) x.1.parts),
      bif x.2.isNegative && n % 2 == 1 then size.negate else size)]

/-- A term that is a multiple of one sum, as that sum's terms. -/
def expanded (term : Form × Interval) : Terms := withHead term.1.parts [term] fun factor others =>
  bif isEmpty others && factor.1.head == Head.sum && sameFraction factor.2 .one
  then scale term.2 factor.1.parts else [term]
/-- The terms cancel, or do once they are multiplied by a divisor of theirs, which is not 0.
The second shows that a row adds up to 1. -/
def cancel (xs : Terms) : Bool := isEmpty xs ||
  withHead (kept xs (!isConstant ·)) false fun first _ => anyOf first.1.parts fun divisor =>
    divisor.1.head == Head.sum && divisor.2.isNegative && isEmpty (fold xs [] fun x =>
      add (expanded (of Head.product (add [(divisor.1, .one)] x.1.parts), x.2)))

end Form
end
