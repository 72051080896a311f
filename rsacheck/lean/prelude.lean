/-
Written by `rsacheck lean`. To check it, run `lean` on this file: it needs core Lean 4 alone.

The first part is the same in every export. It says what the operators and functions of rsacheck's
language mean. The models and their findings follow the line "The models".

Nothing here has a default value. Dividing by zero, naming a world that does not exist, or reading
an empty row in a claim gives `undefined`, which spreads to the claim, and no theorem accepts it.
-/
set_option autoImplicit false
set_option maxRecDepth 20000
set_option linter.unusedVariables false
set_option genSizeOf false
set_option genInjectivity false

noncomputable section
namespace RSA

inductive Failure
  | undefined
  | inexact -- there may be a value, but not one that this file can compute
  deriving DecidableEq

inductive Value
  | failed (why : Failure)
  | truth (b : Bool)
  | number (q : Rat)
  | logs (constant : Rat) (terms : List (Rat × Rat)) -- constant + Σ weight · log base
  | minusInfinity -- log 0
  | oneWord (spelling : String)
  | phrase (words : List Value) -- no word, or several
  | sequence (items : List Value)
  | fields (pairs : List (Value × Value))
  | distribution (pairs : List (Value × Value))
  | summedOut -- `_` in the place of an outcome
  | leftOpen -- `*` in the place of an outcome
open Value

abbrev Table := List (Value × Value)
def undefined := failed .undefined
def inexact := failed .inexact
def yes := truth true
def no := truth false
instance : Coe String Value := ⟨oneWord⟩
instance {n : Nat} : OfNat Value n := ⟨number (Rat.ofInt n)⟩
instance : OfScientific Value :=
  ⟨fun m below e => number (cond below (mkRat m (10 ^ e)) (mkRat (m * 10 ^ e) 1))⟩

/-! ## Lists. The kernel runs `List.rec` several times faster than the library's functions. -/

def fold {α β : Type} (xs : List α) (last : β) (step : α → β → β) : β :=
  List.rec last (fun x _ rest => step x rest) xs
def joined {α : Type} (xs ys : List α) := fold xs ys List.cons
def mapped {α β : Type} (xs : List α) (f : α → β) := fold xs [] fun x rest => f x :: rest
def gather {α β : Type} (xs : List α) (f : α → List β) := fold xs [] fun x => joined (f x)
def kept {α : Type} (xs : List α) (f : α → Bool) := fold xs [] fun x r => cond (f x) (x :: r) r
def anyOf {α : Type} (xs : List α) (f : α → Bool) := fold xs false fun x r => cond (f x) true r
def howMany {α : Type} (xs : List α) : Nat := fold xs 0 fun _ n => Nat.add n 1
def zipped {α β γ : Type} (xs : List α) (f : α → β → γ) : List β → List γ :=
  fold xs (fun _ => []) fun x rest ys => match ys with | [] => [] | y :: ys => f x y :: rest ys
def repeated {α : Type} (times : Nat) (start : α) (step : α → α) : α :=
  Nat.rec start (fun _ => step) times
/-- A definition that calls itself is unfolded at most this often, and fails after that. -/
def deepest : Nat := 100000
def combinations (slots : List (List Value)) : List (List Value) :=
  fold slots [[]] fun slot rest => gather slot fun x => mapped rest (x :: ·)

/-! ## Reading a value as one kind. Any other kind is a failure. -/

def refuse : Value → Value | failed why => failed why | _ => undefined
def need (v result : Value) : Value := match v with | failed why => failed why | _ => result
def needs (vs : List Value) (result : Value) := fold vs result need
def list (items : List Value) := needs items (sequence items)
def isZero (q : Rat) := Nat.beq q.num.natAbs 0
def isNegative (q : Rat) := match q.num with | .ofNat _ => false | .negSucc _ => true
def isTrue : Value → Bool | truth b => b | _ => false
def ofNat (n : Nat) := number (Rat.ofInt n)

def numeric (v : Value) : Value := match v with
  | truth b => cond b 1 0
  | number _ | logs _ _ | minusInfinity => v
  | _ => refuse v
def withNumber (v : Value) (k : Rat → Value) : Value := match v with
  | number q => k q
  | truth b => cond b (k 1) (k 0)
  | logs _ _ | minusInfinity => inexact
  | _ => refuse v
def withInteger (v : Value) (k : Int → Value) :=
  withNumber v fun q => cond (Nat.beq q.den 1) (k q.num) undefined
def withList (v : Value) (k : List Value → Value) : Value :=
  match v with | sequence items => k items | _ => refuse v
def withWords (v : Value) (k : List Value → Value) : Value := match v with
  | oneWord _ | number _ | truth _ => k [v]
  | phrase words => k words
  | _ => refuse v

/-! ## Truth. `and`, `or`, `all` and `any` stop once they are decided. -/

def branch (test ifTrue ifFalse : Value) : Value := match test with
  | truth b => cond b ifTrue ifFalse
  | _ => withNumber test fun q => cond (isZero q) ifFalse (cond (q == 1) ifTrue undefined)
def negation (a : Value) := branch a no yes
def both (a b : Value) := branch a (branch b yes no) no
def either (a b : Value) := branch a yes (branch b yes no)
def all (items : List Value) := fold items yes fun x rest => branch x rest no
def any (items : List Value) := fold items no fun x rest => branch x yes rest

/-! ## Comparison -/

/-- A text's bytes as the digits of one number, which the kernel compares quickly. -/
def code (s : String) : Nat := fold s.toUTF8.data.toList 1 fun b n => n * 256 + b.toNat
def isTruth : Value → Bool | truth _ => true | _ => false
def unequalTo (b : Value) : Value := match b with
  | sequence _ | distribution _ | failed _ => refuse b
  | _ => no

def equalBy (inner : Value → Value → Value) (a b : Value) : Value :=
  let lists (f : Value → Value → Value) xs ys :=
    cond (Nat.beq (howMany xs) (howMany ys)) (all (zipped xs f ys)) no
  let tables (xs ys : Table) :=
    let partner key := fold ys undefined fun y rest => cond (isTrue (inner key y.1)) y.2 rest
    cond (Nat.beq (howMany xs) (howMany ys)) (all (mapped xs fun x => inner x.2 (partner x.1)))
      undefined
  match a with
  | oneWord s => (match b with | oneWord t => truth (Nat.beq (code s) (code t)) | _ => unequalTo b)
  | phrase xs => (match b with
    | phrase ys => lists (fun x y => cond (isTruth x == isTruth y) (inner x y) no) xs ys
    | _ => unequalTo b)
  | sequence xs => withList b (lists inner xs)
  | fields xs => (match b with | fields ys => tables xs ys | oneWord _ | phrase _ => no | _ => refuse b)
  | distribution xs => (match b with | distribution ys => tables xs ys | _ => refuse b)
  | _ => match b with
    | oneWord _ | phrase _ => need a no
    | _ => withNumber a fun x => withNumber b fun y => truth (x == y)
def equal : Value → Value → Value := equalBy (repeated 200 (fun _ _ => inexact) equalBy)
def same (a b : Value) := isTrue (equal a b)
def less (a b : Value) := withNumber a fun x => withNumber b fun y => truth (x.blt y)
def atMost (a b : Value) := negation (less b a)
def within (x items : Value) := need x <| withList items fun ys => any (mapped ys (equal x))
def distinct (xs : List Value) := fold xs [] fun x rest => x :: kept rest fun y => !same x y

/-- The value that a table gives a key. -/
def cases (key : Value) (table : Table) (otherwise : Value) :=
  need key <| fold table otherwise fun pair rest => cond (same pair.1 key) pair.2 rest
/-- Go on with the member of a domain that equals `x`. -/
def member (domain x : Value) (k : Value → Value) :=
  need x <| withList domain fun ms => fold ms undefined fun m rest => cond (same m x) (k m) rest
/-- What several scenes call by one name must be one value. -/
def agreed : List Value → Value
  | [] => undefined
  | x :: others => fold others x fun y rest => branch (equal x y) rest undefined

/-! ## Arithmetic. A logarithm is carried as a symbol until `exp` makes it rational again. -/

def addTerm (term : Rat × Rat) (terms : List (Rat × Rat)) :=
  cond (anyOf terms (·.2 == term.2))
    (mapped terms fun t => cond (t.2 == term.2) (t.1 + term.1, t.2) t) (term :: terms)
def plus (a b : Value) : Value := match numeric a with
  | number x => cond (isZero x) (numeric b) (match numeric b with
    | number y => cond (isZero y) (number x) (number (x + y))
    | logs c terms => logs (x + c) terms
    | other => other)
  | logs c terms => (match numeric b with
    | number y => logs (c + y) terms
    | logs d others => logs (c + d) (fold terms others addTerm)
    | other => other)
  | other => need other (need (numeric b) minusInfinity)
def scaled (x : Rat) (b : Value) : Value := match numeric b with
  | number y => cond (isZero y) 0 (number (x * y))
  | logs c terms => logs (x * c) (mapped terms fun t => (x * t.1, t.2))
  | minusInfinity => cond (isNegative x) inexact minusInfinity
  | other => other
/-- A product stops at an exact 0. -/
def times (a b : Value) : Value := match numeric a with
  | number x => cond (isZero x) 0 (scaled x b)
  | other => need other <| withNumber b fun y => cond (isZero y) 0 (scaled y other)
def divide (a b : Value) := need a <| withNumber b fun y => cond (isZero y) undefined (scaled y.inv a)
def negative (a : Value) := scaled (-1) a
def minus (a b : Value) := plus a (negative b)
def add (a b : Value) : Value := match a with
  | sequence xs => withList b fun ys => sequence (joined xs ys)
  | _ => plus a b
def sum (items : List Value) := fold items 0 plus
def product (items : List Value) := fold items 1 times

/-- The root is found bit by bit, and kept only if it is exact. -/
def withRoot (degree n : Nat) (k : Nat → Value) :=
  let root := fold (List.range (n.log2 / degree + 1)) 0 fun bit r =>
    cond (Nat.ble ((r + 2 ^ bit) ^ degree) n) (r + 2 ^ bit) r
  cond (Nat.beq degree 1) (k n) (cond (Nat.beq (root ^ degree) n) (k root) inexact)
def raised (x : Rat) (e : Int) := cond (isZero x && e < 0) undefined (number (x ^ e))
def power (a b : Value) := withNumber a fun x => withNumber b fun e =>
  cond (Nat.beq e.den 1) (raised x e.num) <| cond (isNegative x) undefined <|
    withRoot e.den x.num.natAbs fun top => withRoot e.den x.den fun bottom =>
      raised (mkRat top bottom) e.num
def sqrt (a : Value) := power a 0.5
def log (a : Value) := withNumber a fun x =>
  cond (isNegative x) undefined <| cond (isZero x) minusInfinity <| cond (x == 1) 0 (logs 0 [(1, x)])
def exp (a : Value) : Value := match numeric a with
  | number x => cond (isZero x) 1 inexact
  | logs c terms =>
    cond (isZero c) (product (mapped terms fun t => power (number t.2) (number t.1))) inexact
  | other => need other 0

def abs (a : Value) := branch (less a 0) (negative a) (numeric a)
def floor (a : Value) := withNumber a fun x => number x.floor
def remainder (a b : Value) := minus a (times b (floor (divide a b)))
def round (a places : Value) := withInteger places fun _ =>
  let size := divide (floor (plus (times (abs a) (power 10 places)) 0.5)) (power 10 places)
  branch (less a 0) (negative size) size
def choose (n k : Value) := withInteger n fun n => withInteger k fun k =>
  cond (n < 0) undefined <| cond (k < 0 || n < k) 0 <|
    product (mapped (List.range k.toNat) fun i => divide (ofNat (n.toNat - i)) (ofNat (i + 1)))
/-- `x ~= decimal` -/
def agrees (x decimal halfUnit : Value) := atMost (abs (minus x decimal)) halfUnit

/-! ## Comprehensions, lists and records -/

def each (source : Value) (body : Value → List Value) : List Value :=
  match source with | sequence items => gather items body | _ => [refuse source]
def membersOf (source : Value) := each source fun x => [x]
def provided (test : Value) (items : List Value) : List Value :=
  match branch test yes no with | truth b => cond b items [] | other => [other]
def splitsInto (n : Nat) (item : Value) :=
  withList item fun parts => cond (Nat.beq (howMany parts) n) yes undefined
/-- An `all`, `any` or `sum` over nothing would make a claim vacuous. -/
def nonEmpty : List Value → List Value | [] => [undefined] | items => items
def count (items : List Value) := needs items (ofNat (howMany items))
def extreme (beats : Value → Value → Value) (v : Value) := withList v fun
  | [] => undefined
  | first :: others => fold others (numeric first) fun x y => branch (beats x y) (numeric x) y
def oneList : List Value → Value | [v] => v | several => list several
def min (arguments : List Value) := extreme less (oneList arguments)
def max (arguments : List Value) := extreme (fun x y => less y x) (oneList arguments)
def expectation (v : Value) (f : Value → Value) : Value := match v with
  | distribution pairs => sum (mapped pairs fun pair => times pair.2 (f pair.1))
  | _ => withList v fun items => divide (sum (mapped items f)) (count items)
def mean (v : Value) := expectation v numeric
def variance (v : Value) := expectation v fun x => power (minus x (mean v)) 2
def weighted : Value → Value
  | distribution pairs => sequence (mapped pairs fun pair => sequence [pair.1, pair.2])
  | other => refuse other
def argmax : Value → Value
  | distribution pairs =>
    let best := max (mapped pairs (·.2))
    need best (list (mapped (kept pairs fun pair => same pair.2 best) (·.1)))
  | other => refuse other
def range (first last step : Value) := withInteger (floor (divide (minus last first) step)) fun n =>
  list (mapped (List.range (n + 1).toNat) fun i => plus first (times (ofNat i) step))
def subsets (v : Value) := withList v fun items =>
  let every := fold items [[]] fun x rest => joined (mapped rest (x :: ·)) rest
  list <| gather (List.range (howMany items + 1)) fun n =>
    mapped (kept every fun subset => Nat.beq (howMany subset) n) sequence
def withLists (vs : List Value) (k : List (List Value) → Value) :=
  needs (mapped vs (withList · sequence)) (k (mapped vs membersOf))
def record (pairs : Table) := needs (mapped pairs (·.2)) (fields pairs)
def grid (axes : Table) := withLists (mapped axes (·.2)) fun lists =>
  list (mapped (combinations lists) fun values => fields (zipped axes (fun a v => (a.1, v)) values))

def pairsOf : Value → Table | fields pairs => pairs | _ => []
/-- `owner.name`, given the attributes of each scene that the owner may come from. -/
def field (scenes : List Table) (owner name : Value) :=
  let records := match owner with
    | fields _ => [owner]
    | _ => mapped scenes (cases owner · undefined)
  need owner <| agreed <| mapped (kept (gather records pairsOf) (same ·.1 name)) (·.2)
def nth (items : List Value) (n : Nat) := items.getD n undefined
def part (v : Value) (n : Nat) := withList v (nth · n)
def fromEnd (v : Value) (n : Nat) := withList v fun items => nth items.reverse (n - 1)
def index (scenes : List Table) (owner key : Value) : Value := match owner with
  | sequence items => withInteger key fun i => cond (i < 0) undefined (nth items i.toNat)
  | _ => field scenes owner key
def keyedRow (rows : Value) (columns : List Value) (key : Value) := withList rows fun items =>
  let fits row := same (list (mapped columns (field [] row))) key
  match kept items fits with | [only] => only | _ => undefined

/-! ## Text -/

def ofWords : List Value → Value | [only] => only | words => phrase words
def tokens (text : Value) := withWords text sequence
def append (a b : Value) := withWords a fun xs => withWords b fun ys => ofWords (joined xs ys)
def length (text : Value) := withWords text fun words =>
  plus (ofNat (howMany words - 1)) <| sum <| mapped words fun
    | oneWord s => ofNat s.length
    | _ => inexact
def steps (text : Value) := withWords text fun words => list <|
  fold words (fun _ => []) (fun w rest before => list [before, w] :: rest (append before w)) (phrase [])
def phrases (slots : List Value) := withLists slots fun lists =>
  list (mapped (combinations lists) fun parts => fold parts (phrase []) append)
def ended (u : Value) := joined (membersOf (tokens u)) [oneWord "STOP"]
def completionsIn (utterances text : Value) := withWords text fun start => list <|
  each utterances fun u =>
    let longEnough := Nat.ble (howMany start) (howMany (ended u))
    provided (need (tokens u) (truth (longEnough && !anyOf (zipped start same (ended u)) (!·)))) [u]
def wordsOf (utterances : Value) := withList utterances fun us =>
  let said := gather us fun | sequence _ | fields _ => [] | u => membersOf (tokens u)
  list (joined (distinct said) [oneWord "STOP"])
def prefixesOf (utterances : Value) := withList utterances fun us =>
  let next text := distinct <| each (completionsIn utterances text) fun u =>
    ((membersOf (tokens u)).drop (howMany (membersOf (tokens text)))).take 1
  let longest := fold us 0 fun u n => Nat.max n (howMany (ended u))
  list <| repeated longest (fun _ => [inexact])
    (fun deeper text => text :: gather (next text) fun w => deeper (append text w)) (phrase [])

/-! ## Agents -/

/-- A score reads an empty row as zeros. For a claim, an empty row is undefined. -/
inductive Reader | aClaim | aScore
export Reader (aClaim aScore)
def emptyRow : Reader → Value | aClaim => undefined | aScore => 0

/-- A row holds, for each outcome, a list of its score and its parts. -/
def scored (outcome : List Value) (score : Value) := [sequence (score :: outcome)]
def weight (v : Value) := withNumber v fun q => cond (isNegative q) undefined (number q)
def isOpen : Value → Bool | leftOpen => true | _ => false
def fits (asked actual : Value) := match asked with | summedOut | leftOpen => true | _ => same actual asked
def mass (row asked : List Value) := sum <| mapped row fun entry => withList entry fun
  | [] => undefined
  | score :: outcome => cond (anyOf (zipped asked fits outcome) (!·)) 0 (weight score)
def share (ρ : Reader) (top total : Value) :=
  withNumber total fun q => cond (isZero q) (emptyRow ρ) (divide top total)

/-- The score normalised over the row: a probability or, with an outcome left open, a distribution. -/
def normalised (ρ : Reader) (row domains asked : List Value) : Value :=
  let checked := zipped asked (fun a domain => match a with
    | summedOut | leftOpen => domain
    | _ => member domain a id) domains
  let choices := zipped asked (fun a domain => cond (isOpen a) (membersOf domain) [a]) domains
  let name (filled : List Value) :=
    match gather (zipped asked Prod.mk filled) fun pair => cond (isOpen pair.1) [pair.2] [] with
    | [only] => only
    | several => sequence several
  let pairs := mapped (combinations choices) fun filled =>
    (name filled, share ρ (mass row filled) (mass row asked))
  needs checked <| need (mass row []) <| cond (anyOf asked isOpen)
    (needs (mapped pairs (·.2)) (distribution pairs)) (share ρ (mass row asked) (mass row []))

/-! ## `meaning`, `prior`, `cost` and parameters -/

def attributeValues (attributes : Table) (w : Value) : List Value :=
  let own := match w with | fields _ => w | _ => cases w attributes undefined
  let values := gather (pairsOf own) fun pair => match pair.2 with | sequence xs => xs | x => [x]
  kept values fun | oneWord _ | phrase (_ :: _) => true | _ => false
def entriesOf (listed : List Value) (attributes : Table) (worlds : Value) :=
  list (distinct (joined listed (each worlds (attributeValues attributes))))
/-- A lexicon entry gives a degree, or the list of the worlds that it is true of. -/
def degree (entry w : Value) : Value :=
  match entry with | sequence ws => numeric (truth (anyOf ws (same w))) | _ => weight entry
/-- The text's own entry; else the worlds that have it as an attribute; else the product over its words. -/
def meaningIn (worlds : Value) (attributes lexicon : Table) (text w : Value) :=
  let has t v := anyOf (attributeValues attributes v) (same t)
  let own t otherwise := cases t (mapped lexicon fun entry => (entry.1, degree entry.2 w)) <|
    cond (anyOf (membersOf worlds) (has t)) (numeric (truth (has t w))) otherwise
  own text <| withWords text fun words =>
    let degrees := mapped words (own · undefined)
    needs degrees (product degrees)
def priorIn (worlds : Value) (weightOf : Value → Value) (w : Value) :=
  normalised aClaim (each worlds fun v => scored [v] (weightOf v)) [worlds] [w]
/-- The text's own entry, else the sum over its words. `STOP` is free unless it is listed. -/
def costIn (listed : Table) (otherWords : Value → Value) (text : Value) :=
  numeric <| cases text listed <| withWords text fun words => sum <| mapped words fun w =>
    cases w listed (cond (same w "STOP") 0 (otherWords w))
/-- `θ` lists the parameters that `with` and `at` have set, the innermost first. -/
def withSettings (θ changes : Table) (k : Table → Value) :=
  needs (mapped changes (·.2)) (k (joined changes θ))

/-! ## What the theorems say -/

def failure : Value → Option Failure | failed why => some why | _ => none
/-- The claim is true. So every row that it read was not empty, and nothing was divided by 0. -/
abbrev Holds (claim : Value) : Prop := isTrue claim = true
/-- The claim is true or false. Without this, `¬ Holds` could be said of an undefined claim. -/
abbrev Defined (claim : Value) : Prop := isTruth claim = true
abbrev Undefined (claim : Value) : Prop := failure claim = some .undefined

theorem no_default_values :
    Undefined (equal (divide 0 0) 0) ∧ Undefined (normalised aClaim (scored [1] 0) [list [1]] [1]) := by
  decide +kernel

/-! ## From here on, the usual signs stand for the operations above. -/

local macro_rules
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

/-! # The models -/
