"""Functions that arithmetic, `exp` and `log` cannot express. Each module holds all of one."""
