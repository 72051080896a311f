/-
Written by `rsacheck lean`. It needs Lean 4.33, and no library. To check it, run `lean` on this
file; or with elan, `lean +leanprover/lean4:v4.33.0`.

The first part is the same in every export. It says what the operators and functions of rsacheck's
language mean. The models and their findings follow the line "The models".

Nothing here has a default value. Dividing by zero, naming a world that does not exist, or reading
an empty row in a claim gives `undefined`. Comparing two numbers whose intervals overlap gives
`undecided`. Either spreads to the claim, and no theorem accepts it.
-/
local macro "#needs_lean_4_33" : command =>
  if Lean.version.major > 4 || Lean.version.minor ≥ 33 then `(universe unused)
  else Lean.Macro.throwError s!"this file needs Lean 4.33, but this is Lean {Lean.versionString}"
#needs_lean_4_33

set_option autoImplicit false
set_option maxRecDepth 20000
set_option linter.unusedVariables false
set_option genSizeOf false
set_option genInjectivity false
namespace RSA

/-! ## Notation. The kernel runs a recursor or a bare operation far faster than the library's own. -/

namespace OnBool
scoped macro_rules
  | `(bif $c then $a else $b) => `(Bool.rec (motive := fun _ => _) $b $a $c)
  | `($a && $b) => `(Bool.rec (motive := fun _ => Bool) false $b $a)
  | `($a || $b) => `(Bool.rec (motive := fun _ => Bool) $b true $a)
  | `(!$a) => `(Bool.rec (motive := fun _ => Bool) true false $a)
end OnBool

namespace OnNat -- where `a - b` stops at 0, and `a / b` rounds down
scoped macro_rules
  | `($a + $b) => `(Nat.add $a $b)
  | `($a - $b) => `(Nat.sub $a $b)
  | `($a * $b) => `(Nat.mul $a $b)
  | `($a / $b) => `(Nat.div $a $b)
  | `($a % $b) => `(Nat.mod $a $b)
  | `($a ^ $b) => `(Nat.pow $a $b)
  | `($a == $b) => `(Nat.beq $a $b)
  | `($a ≤ $b) => `(Nat.ble $a $b)
  | `($a < $b) => `(Nat.ble (Nat.succ $a) $b)
end OnNat

noncomputable section
open OnBool OnNat

variable {α β γ : Type}
def fold (xs : List α) (last : β) (step : α → β → β) : β :=
  List.rec last (fun x _ rest => step x rest) xs
def foldLeft (xs : List α) (first : β) (step : β → α → β) : β :=
  List.rec (motive := fun _ => β → β) id (fun x _ rest b => rest (step b x)) xs first
def withHead (xs : List α) (ifEmpty : β) (k : α → List α → β) : β :=
  List.rec ifEmpty (fun x rest _ => k x rest) xs
def joined (xs ys : List α) : List α := List.rec ys (fun x _ rest => x :: rest) xs
def mapped (xs : List α) (f : α → β) : List β := List.rec [] (fun x _ rest => f x :: rest) xs
def gather (xs : List α) (f : α → List β) : List β := fold xs [] fun x => joined (f x)
def kept (xs : List α) (f : α → Bool) := fold xs [] fun x r => bif f x then x :: r else r
def anyOf (xs : List α) (f : α → Bool) := fold xs false fun x rest => f x || rest
def allOf (xs : List α) (f : α → Bool) := fold xs true fun x rest => f x && rest
def isEmpty (xs : List α) := withHead xs true fun _ _ => false
def howMany (xs : List α) : Nat := fold xs 0 fun _ n => n + 1
def zipped (xs : List α) (f : α → β → γ) : List β → List γ :=
  fold xs (fun _ => []) fun x rest ys => withHead ys [] fun y ys => f x y :: rest ys
def repeated (times : Nat) (start : α) (step : α → α) : α := Nat.rec start (fun _ => step) times
def below (n : Nat) : List Nat := repeated n (fun _ => []) (fun rest k => k :: rest (k + 1)) 0
def after (xs : List α) (n : Nat) := repeated n xs fun rest => withHead rest [] fun _ tail => tail
def combinations (slots : List (List α)) : List (List α) :=
  fold slots [[]] fun slot rest => gather slot fun x => mapped rest (x :: ·)
/-- A recursion is unfolded at most this often, and fails after that. -/
def deepest : Nat := 100000

end
