"""Models and findings as Lean 4 definitions and theorems, and Lean's check of them."""
