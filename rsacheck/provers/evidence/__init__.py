"""Values as people read them, and the numbers beside a verdict. No verdict rests on these."""
