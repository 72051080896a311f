/-! ## The language -/

/-- A word is one number, whose digits in this base are its characters. -/
def alphabet : Nat := 2097152
namespace OnText
scoped macro_rules
  | `($text:str) =>
    let code := text.getString.toList.foldr (fun c rest => c.toNat + 1 + alphabet * rest) 0
    `(oneWord (nat_lit $(Lean.Syntax.mkNumLit (toString code))))
end OnText

/-- A score reads an empty row as zeros. For a claim, an empty row is undefined. -/
inductive Reader | aClaim | aScore
export Reader (aClaim aScore)

noncomputable section
open OnBool OnNat OnText

def list (items : List Value) := needs items (sequence items)
def withList (v : Value) (k : List Value → Value) : Value := bif isList v then k v.items else refuse v
def withWords (v : Value) (k : List Value → Value) : Value :=
  bif isWord v || isExact v then k [v] else bif isPhrase v then k v.items else
  bif isFinite v then undecided else refuse v

/-! ### Truth. `and`, `or`, `all` and `any` stop once they are decided. -/

def branch (test ifTrue ifFalse : Value) : Value :=
  bif isZero test then ifFalse else bif isTrue test then ifTrue else
    bySign test undefined ifFalse (compared test 1 undefined ifTrue undefined)
def negation (a : Value) := branch a no yes
def both (a b : Value) := branch a (branch b yes no) no
def either (a b : Value) := branch a yes (branch b yes no)
def all (items : List Value) := fold items yes fun x rest => branch x rest no
def any (items : List Value) := fold items no fun x rest => branch x yes rest

/-! ### Equality, and looking things up -/

/-- Things that cannot be compared do not match. An undecided comparison stops the search. -/
def ifMatch (equality found rest : Value) : Value :=
  bif isTrue equality then found else bif isUndecided equality then undecided else rest

def equalBy (inner : Value → Value → Value) (a b : Value) : Value :=
  let lists (f : Value → Value → Value) (xs ys : List Value) : Value :=
    bif howMany xs == howMany ys then all (zipped xs f ys) else no
  let tables (xs ys : Table) : Value :=
    let partner key := fold ys undefined fun y => ifMatch (inner key y.1) y.2
    bif howMany xs == howMany ys then all (mapped xs fun x => inner x.2 (partner x.1)) else undefined
  let isText (v : Value) := isWord v || isPhrase v
  let unequalToText (v : Value) : Value := bif isNumber v || isText v || isRecord v then no else refuse v
  bif isWord a && isWord b then truth (a.code == b.code) else
  bif isNumber a && isNumber b then compared a b no yes no else
  bif isPhrase a && isPhrase b then
    lists (fun x y => bif (isTruth x).xor (isTruth y) then no else inner x y) a.items b.items else
  bif isText a then unequalToText b else bif isText b then unequalToText a else
  bif isList a && isList b then lists inner a.items b.items else
  bif isRecord a && isRecord b || isDistribution a && isDistribution b then tables a.pairs b.pairs
  else need a (refuse b)
def equal : Value → Value → Value := equalBy (repeated 200 (fun _ _ => undecided) equalBy)
/-- Only for text, about which nothing is undecided. -/
def same (a b : Value) := isTrue (equal a b)
def within (x items : Value) := need x <| withList items fun ys => any (mapped ys (equal x))
def distinct (xs : List Value) := foldLeft xs [] fun firsts x =>
  bif anyOf firsts (same x) then firsts else joined firsts [x]

/-- The value that a table gives a key. -/
def cases (key : Value) (table : Table) (otherwise : Value) :=
  need key <| fold table otherwise fun pair => ifMatch (equal pair.1 key) pair.2
def find (domain x : Value) : List Value :=
  bif isFailure x then [x] else bif isList domain then fold domain.items [] fun m rest =>
    bif isTrue (equal m x) then [m] else bif isUndecided (equal m x) then [undecided] else rest
  else [refuse domain]
/-- Go on with the member of a domain that equals `x`. Being always the very same term, it lets the
kernel remember each score and each total, so that no row is computed twice. -/
def member (domain x : Value) (k : Value → Value) :=
  withHead (find domain x) undefined fun m _ => need m (k m)
/-- Go on with a definition's argument. A fraction is worked out first, for the same reason. -/
def given (v : Value) (k : Value → Value) : Value :=
  let digits (n : Nat) (k : Nat → Value) : Value := Nat.rec (k 0) (fun less _ => k less.succ) n
  let q := v.interval
  bif isExact v && !isTruth v then
    digits q.pos fun pos => digits q.neg fun neg => digits q.den fun den => k (exact ⟨pos, neg, 0, den⟩)
  else need v (k v)
/-- What several scenes call by one name must be one value. -/
def agreed (readings : List Value) := withHead readings undefined fun x others =>
  fold others x fun y rest => branch (equal x y) rest undefined

/-! ### Comprehensions, lists and records -/

def each (source : Value) (body : Value → List Value) : List Value :=
  bif isList source then gather source.items body else [refuse source]
def membersOf (source : Value) : List Value := bif isList source then source.items else [refuse source]
def provided (test : Value) (items : List Value) : List Value :=
  let answer := branch test yes no
  bif isTrue answer then items else bif isZero answer then [] else [answer]
def splitsInto (n : Nat) (item : Value) :=
  withList item fun parts => bif howMany parts == n then yes else undefined
/-- An `all`, `any` or `sum` over nothing would make a claim vacuous. -/
def nonEmpty (items : List Value) : List Value := bif isEmpty items then [undefined] else items
def count (items : List Value) := needs items (ofNat (howMany items))
def add (a b : Value) : Value :=
  bif isList a then withList b fun ys => sequence (joined a.items ys) else plus a b
def oneList (vs : List Value) : Value :=
  withHead vs undefined fun v rest => bif isEmpty rest then v else list vs
def extreme (pick : Value → Value → Value) (arguments : List Value) :=
  withList (oneList arguments) fun items =>
    withHead items undefined fun first others => foldLeft others (numeric first) pick
def min := extreme smaller
def max := extreme larger
def range (first last step : Value) := withInteger (floor (divide (minus last first) step)) fun n =>
  list (mapped (below (n.interval.pos + 1 - n.interval.neg)) fun i => plus first (times (ofNat i) step))
def subsets (v size : Value) := withList v fun items =>
  let ofSize : Nat → List (List Value) :=
    fold items (fun n => bif n == 0 then [[]] else []) fun x rest n =>
      bif n == 0 then [[]] else joined (mapped (rest (n - 1)) (x :: ·)) (rest n)
  let listed (sizes : List Nat) := sequence (gather sizes fun n => mapped (ofSize n) sequence)
  bif isBlank size then listed (below (howMany items + 1)) else withNat size fun n => listed [n]
/-- Unlike `equal`, it tells `true` from 1, and takes any two values. -/
def identical : Value → Value → Value := repeated 200 (fun _ _ => undecided) fun inner a b =>
  bif (isTruth a).xor (isTruth b) then no else
  bif isInfinite a && isInfinite b then truth (a.interval.pos == b.interval.pos) else
    ifMatch (equalBy inner a b) yes no
def unique (v : Value) := withList v fun items => foldLeft items (sequence []) fun firsts x =>
  need firsts <| branch (any (mapped firsts.items (identical x))) firsts (sequence (joined firsts.items [x]))
def withLists (vs : List Value) (k : List (List Value) → Value) :=
  needs (mapped vs (withList · sequence)) (k (mapped vs membersOf))
def record (pairs : Table) := needs (mapped pairs (·.2)) (fields pairs)
def grid (axes : Table) := withLists (mapped axes (·.2)) fun lists =>
  list (mapped (combinations lists) fun values => fields (zipped axes (fun a v => (a.1, v)) values))

def fieldsOf (v : Value) : Table := bif isRecord v then v.pairs else []
/-- `owner.name`, given the attributes of each scene that the owner may come from. -/
def field (scenes : List Table) (owner name : Value) : Value :=
  bif isRecord owner then cases name owner.pairs undefined else
    let records := mapped scenes (cases owner · undefined)
    need owner <| bif anyOf records isUndecided then undecided else
      agreed <| mapped (kept (gather records fieldsOf) (same ·.1 name)) (·.2)
def nth (items : List Value) (n : Nat) := withHead (after items n) undefined fun x _ => x
def part (v : Value) (n : Nat) := withList v (nth · n)
def fromEnd (v : Value) (n : Nat) := withList v fun items =>
  bif n ≤ howMany items then nth items (howMany items - n) else undefined
def index (scenes : List Table) (owner key : Value) : Value :=
  bif isList owner then withNat key (nth owner.items) else field scenes owner key
def keyedRow (rows : Value) (columns : List Value) (key : Value) := need key <| withList rows fun items =>
  let fitting := list <| gather items fun row =>
    provided (ifMatch (equal (list (mapped columns (field [] row))) key) yes no) [row]
  branch (splitsInto 1 fitting) (part fitting 0) undefined

/-! ### Text -/

def ofWords (words : List Value) : Value :=
  withHead words (phrase []) fun first rest => bif isEmpty rest then first else phrase words
def tokens (text : Value) := withWords text sequence
def append (a b : Value) := withWords a fun xs => withWords b fun ys => ofWords (joined xs ys)
def steps (text : Value) := withWords text fun words => list <|
  fold words (fun _ => []) (fun w rest before => list [before, w] :: rest (append before w)) (phrase [])
def phrases (slots : List Value) := withLists slots fun lists =>
  list (mapped (combinations lists) fun parts => fold parts (phrase []) append)
def ended (u : Value) := joined (membersOf (tokens u)) ["STOP"]
def completionsIn (utterances text : Value) := withWords text fun start => list <|
  each utterances fun u =>
    let begins := howMany start ≤ howMany (ended u) && allOf (zipped start same (ended u)) id
    provided (need (tokens u) (truth begins)) [u]
def wordsOf (utterances : Value) := withList utterances fun us =>
  let said := gather us fun u => bif isList u || isRecord u then [] else membersOf (tokens u)
  list (joined (distinct said) ["STOP"])
def prefixesOf (utterances : Value) := withList utterances fun us =>
  let next text := distinct <| each (completionsIn utterances text) fun u =>
    withHead (after (membersOf (tokens u)) (howMany (membersOf (tokens text)))) [] fun w _ => [w]
  let longest := fold us 0 fun u n => n + (howMany (ended u) - n)
  list <| repeated longest (fun _ => [undecided])
    (fun deeper text => text :: gather (next text) fun w => deeper (append text w)) (phrase [])

/-- The lowest first. -/
def digits (base : Nat) : Nat → List Nat :=
  repeated deepest (fun _ => []) fun rest n => bif n == 0 then [] else n % base :: rest (n / base)
def characters (word : Value) := digits alphabet word.code
def isAmong (word : Value) (c : Nat) := anyOf (characters word) (· == c)
def interleaved (between : List Nat) (parts : List (List Nat)) :=
  withHead parts [] fun first rest => joined first (gather rest (joined between))
/-- A number keeps its value and not its spelling, so only a natural number is spelt out. -/
def withSpellings (texts : List Value) (k : List (List Nat) → Value) : Value :=
  let words := gather texts fun text => membersOf (tokens text)
  let spelt (w : Value) : List Nat := bif isWord w then characters w else
    bif isTruth w then characters (bif isTrue w then "true" else "false") else
    bif isZero w then characters "0" else
      foldLeft (digits 10 w.interval.pos) [] fun rest d => ("0".code + d) :: rest
  needs words <| bif anyOf words fun w => isExact w && !(w.interval.den == 1 && w.interval.neg == 0)
    then undecided
    else k (mapped texts fun text => interleaved (characters " ") (mapped (tokens text).items spelt))
def pieces (between spelling : List Nat) : List (List Nat) :=
  repeated (howMany spelling + 1) (fun _ => []) (fun rest cs => withHead cs [[]] fun c tail =>
    bif howMany (zipped between Prod.mk cs) == howMany between && allOf (zipped between Nat.beq cs) id
    then [] :: rest (after cs (howMany between))
    else withHead (rest tail) [] fun piece others => (c :: piece) :: others) spelling
def readWord (cs : List Nat) : Value :=
  let word := oneWord (fold cs 0 fun c rest => c + alphabet * rest)
  bif allOf cs (isAmong "0123456789") then ofNat (foldLeft cs 0 fun n c => 10 * n + (c - "0".code)) else
  bif allOf cs (isAmong "0123456789+-./eE") && anyOf cs (isAmong "0123456789") then undecided else
  bif same word "true" then yes else bif same word "false" then no else word
def readText (spelling : List Nat) :=
  let words := mapped (kept (pieces (characters " ") spelling) (!isEmpty ·)) readWord
  needs words (ofWords words)
def length (text : Value) := withSpellings [text] fun spelt => ofNat (howMany (gather spelt id))
def split (text separator : Value) := withSpellings [text] fun spelt =>
  let spelling := gather spelt id
  bif separator.code == 0 then undefined else bif isEmpty spelling then list [] else
  bif allOf (characters separator) (isAmong " ") then tokens text else
    list (mapped (pieces (characters separator) spelling) readText)
def join (items separator : Value) := withList items fun texts =>
  withSpellings texts fun spelt => readText (interleaved (characters separator) spelt)

/-! ### Agents -/

def weight (v : Value) : Value := bif isFinite v then bySign v undefined 0 (numeric v) else refuse v
def rowTotal (scores : List Value) := sum (mapped scores weight)
def share (ρ : Reader) (score total : Value) :=
  bySign total undefined (Reader.rec undefined 0 ρ) (times (weight score) (inverse total))
/-- One outcome; or for `_`, the sum over the domain. -/
def over (domain asked : Value) (k : Value → Value) : Value :=
  bif isBlank asked then withList domain fun ms => sum (mapped ms k) else member domain asked k
/-- What `*` gives, from a list of outcomes, each with its probability. -/
def outcomes (listed : List Value) :=
  needs listed (distribution (mapped listed fun pair => (part pair 0, part pair 1)))
/-- Where other outcomes are fixed, the distribution is conditioned on them. -/
def conditioned (ρ : Reader) (d : Value) :=
  let mass := rowTotal (mapped d.pairs (·.2))
  need d (outcomes (mapped d.pairs fun pair => list [pair.1, share ρ pair.2 mass]))

/-! ### `meaning`, `prior` and `cost` -/

def attributeValues (attributes : Table) (w : Value) : List Value :=
  let own := bif isRecord w then w else cases w attributes undefined
  let values := gather (fieldsOf own) fun pair => bif isList pair.2 then pair.2.items else [pair.2]
  kept values fun v => isWord v || isPhrase v && !isEmpty v.items
def entriesOf (listed : List Value) (attributes : Table) (worlds : Value) :=
  list (distinct (joined listed (each worlds (attributeValues attributes))))
/-- A lexicon entry gives a degree, or the list of the worlds that it is true of. -/
def degree (entry w : Value) : Value :=
  bif isList entry then fold entry.items 0 fun v => ifMatch (equal v w) 1 else weight entry
/-- The text's own entry; else the worlds that have it as an attribute; else the product over its
words. In an experiment, `worlds` are those of all the trials. -/
def meaningIn (worlds : List Value) (attributes lexicon : Table) (text w : Value) :=
  let has t v := anyOf (attributeValues attributes v) (same t)
  let own t (otherwise : Value) := cases t (mapped lexicon fun entry => (entry.1, degree entry.2 w)) <|
    bif has t w then 1 else bif anyOf worlds (has t) then 0 else otherwise
  own text <| withWords text fun words =>
    let degrees := mapped words (own · undefined)
    needs degrees (product degrees)
def priorIn (worlds : Value) (weightOf : Value → Value) (w : Value) :=
  member worlds w fun w => share aClaim (weightOf w) (rowTotal (mapped worlds.items weightOf))
/-- The text's own entry, else the sum over its words. `STOP` is free unless it is listed. -/
def costIn (listed : Table) (otherWords : Value → Value) (text : Value) :=
  numeric <| cases text listed <| withWords text fun words => sum <| mapped words fun w =>
    cases w listed (bif same w "STOP" then 0 else otherWords w)

/-! ### What the theorems say -/

/-- The claim is true. So every row that it read was not empty, and nothing was divided by 0. -/
abbrev Holds (claim : Value) : Prop := isTrue claim = true
/-- The claim is true or false. Without this, `¬ Holds` could be said of an undefined claim. -/
abbrev Defined (claim : Value) : Prop := isTruth claim = true
abbrev Undefined (claim : Value) : Prop := isUndefined claim = true
abbrev Undecided (claim : Value) : Prop := isUndecided claim = true
-- The kernel ignores this. It keeps the elaborator from computing a rejected claim all over again.
attribute [irreducible] isTrue isTruth isUndefined isUndecided

end
