"""What users do with findings besides checking them: explain, export, mutate, map and compare."""
